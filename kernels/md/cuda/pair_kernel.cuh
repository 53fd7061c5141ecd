// The GPU's pair kernel. A group of lanes shares out a cluster's list. Each holds all four of the cluster's atoms in
// registers, so one load and one conversion serve four pairs, and the group adds up its parts in a fixed order.
#pragma once

#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/cuda/pruning.cuh"
#include "kernels/md/pair/pair_pass.hpp"

namespace a2::md {

inline constexpr int pair_threads = 128;

/// A transposing sum: each lane brings a part for each of the cluster's atoms, and gets the total of atom `lane % 4`
/// over its group of four.
template <class Real>
__device__ Real total_of_own_atom(int lane, Real first, Real second, Real third, Real fourth) {
  const auto exchange_halves = [&](int stride, Real low, Real high) {
    const bool keeps_high = (lane & stride) != 0;
    return (keeps_high ? high : low) + __shfl_xor_sync(whole_warp, keeps_high ? low : high, stride);
  };
  const Real of_first_two = exchange_halves(1, first, second);
  return exchange_halves(2, of_first_two, exchange_halves(1, third, fourth));
}

/// One lane's part in the pairs of a cluster.
template <bool with_sums, class Real, class Evaluator>
class LaneOfPairs {
 public:
  using Totals = ClusterTotals<Evaluator, with_sums, Real>;

  __device__ LaneOfPairs(const PairPass<Real>& pass, const Evaluator& evaluator, int cluster)
      : pass_(pass),
        evaluator_(evaluator),
        origin_(pass.packed.records[Index{cluster} * cluster_size]),
        offsets_(pass.packed.offsets_in(cluster)) {
#pragma unroll
    for (int i = 0; i < cluster_size; ++i) own_[i] = load(cluster * cluster_size + i).atom();
  }

  /// Takes every `lanes`-th entry. Atoms are loaded a round ahead, and entries, which come from DRAM, further still.
  __device__ Totals sum(const ClusterLane& own, int lanes) const {
    constexpr int depth = sizeof(Real) == sizeof(float) && !Evaluator::is_costly && !reads_scalar<Evaluator> ? 4 : 2;
    const int end = own.counts.inner;
    const int after_masks = (own.counts.masked + lanes - 1) & -lanes;
    const auto entry_at = [&](int n) { return n < end ? own.entries[n] : 0; };
    AtomEntry ahead[depth];
#pragma unroll
    for (int d = 0; d < depth; ++d) ahead[d] = entry_at(after_masks + own.lane + d * lanes);

    Totals totals{};
#pragma unroll 1
    for (int n = own.lane; n < min(after_masks, end); n += lanes) add_masked(totals, own.entries[n]);
    Neighbour loaded[2] = {load(ahead[0])};
#pragma unroll 1
    for (int n = after_masks + own.lane;;) {
#pragma unroll
      for (int d = 0; d < depth; ++d, n += lanes) {
        if (n >= end) return totals;
        loaded[(d + 1) % 2] = load(ahead[(d + 1) % depth]);
        ahead[d] = entry_at(n + depth * lanes);
        add(totals, loaded[d % 2]);
      }
    }
  }

 private:
  struct Neighbour {
    PackedAtom<Real> record;
    Real scalar;

    __device__ auto atom() const { return atom_for<Evaluator, Real>(static_cast<Real>(record.type), scalar); }
  };

  __device__ Neighbour load(std::uint32_t index) const {
    return {pass_.packed.records[index], reads_scalar<Evaluator> ? pass_.arrays.scalars[index] : 0};
  }

  /// Calls `visit(i, other, x, y, z, r2)` for the pair of a neighbour with each atom i of the cluster.
  template <class Visit>
  __device__ __forceinline__ void for_each_pair(const Neighbour& neighbour, const Visit& visit) const {
    const std::array<Real, 3> offset = pass_.packed.offset(neighbour.record, origin_);
    const auto other = neighbour.atom();
#pragma unroll
    for (int i = 0; i < cluster_size; ++i) {
      const auto [x, y, z] = separation_in(offsets_, i, offset);
      visit(i, other, x, y, z, x * x + y * y + z * z);
    }
  }

  /// Some lane of a warp nearly always has a pair in range, so a branch pays only where it saves loads from a table.
  __device__ void add(Totals& totals, const Neighbour& neighbour) const {
    for_each_pair(neighbour, [&](int i, const auto& other, Real x, Real y, Real z, Real r2) {
      const bool is_in_range = r2 < pass_.cutoff * pass_.cutoff;
      if constexpr (Evaluator::is_costly) {
        if (is_in_range) totals.add(i, evaluator_(r2, own_[i], other), x, y, z);
      } else {
        const PairInteraction<Real> pair = evaluator_(r2, own_[i], other);
        totals.add(i, is_in_range ? pair : PairInteraction<Real>{}, x, y, z);
      }
    });
  }

  __device__ void add_masked(Totals& totals, AtomEntry entry) const {
    for_each_pair(load(packed_index_in(entry)), [&](int i, const auto& other, Real x, Real y, Real z, Real r2) {
      if (!(r2 < pass_.cutoff * pass_.cutoff)) return;
      if (!is_excluded_by(entry, i)) {
        totals.add(i, evaluator_(r2, own_[i], other), x, y, z);
      } else if constexpr (Evaluator::has_charges) {
        totals.add(i, evaluator_.excluded(r2, own_[i], other), x, y, z);
      }
    });
  }

  const PairPass<Real>& pass_;
  const Evaluator& evaluator_;
  PackedAtom<Real> origin_;
  ClusterOffsets<Real> offsets_;
  std::array<typename Evaluator::template Atom<Real>, cluster_size> own_;
};

/// Sums the pairs of a warp's clusters. Every lane of the warp must call it.
template <bool with_sums, class Real, class Evaluator>
__device__ void sum_clusters(const AtomPairPass<Real>& pass, const Evaluator& evaluator, PairSums& sums) {
  const AtomList& list = pass.list;
  const bool prunes = is_due(pass.prunes, *pass.displacement);
  ClusterLane own(list, pass.packed);
  if (!__any_sync(whole_warp, own.counts.outer > 0)) return;
  if (prunes) prune_and_note(pass.packed, list, pass.inner_range, own);
  using Lane = LaneOfPairs<with_sums, Real, Evaluator>;
  using Totals = typename Lane::Totals;
  const Totals totals = Lane(pass, evaluator, own.cluster).sum(own, list.lanes);

  std::array<Real, Totals::components> of_atom;
#pragma unroll
  for (int c = 0; c < Totals::components; ++c) {
    const auto& parts = totals.by_atom;
    of_atom[c] = total_of_own_atom(own.lane, parts[0][c], parts[1][c], parts[2][c], parts[3][c]);
  }
#pragma unroll 1
  for (int apart = cluster_size; apart < list.lanes; apart *= 2) {
#pragma unroll
    for (Real& part : of_atom) part += __shfl_xor_sync(whole_warp, part, apart);
  }
  const int atom = own.cluster * cluster_size + own.lane;
  if (own.counts.inner > 0 && own.lane < cluster_size && atom < pass.packed.atoms) {
    std::array<double, Totals::components> total;
#pragma unroll
    for (int c = 0; c < Totals::components; ++c) total[c] = of_atom[c];
    Totals::store(pass, atom, total);
  }
  if constexpr (with_sums) totals.add_sums_to(sums, 0.5, [](Real value) -> double { return value; });
}

/// The blocks that must fit on a multiprocessor. Steps that sum everything are few, and need more registers.
template <class Real>
constexpr int least_pair_blocks(Thermo thermo) {
  if (sizeof(Real) == sizeof(double)) return 2;
  return thermo == Thermo::summed ? 3 : 4;
}

/// With `Thermo::virial` the other sums go unused, so the compiler drops their arithmetic.
template <Thermo thermo, class Real, class Evaluator>
__global__ __launch_bounds__(pair_threads, least_pair_blocks<Real>(thermo)) void sum_pairs(
    const __grid_constant__ AtomPairPass<Real> pass, const __grid_constant__ Evaluator evaluator, double* partials) {
  if (pass.displacement->is_stale) return;
  PairSums sums{};
  sum_clusters<thermo != Thermo::skipped>(pass, evaluator, sums);
  if constexpr (thermo == Thermo::summed) leave_partials<pair_threads>(Combine::sum, as_doubles(sums), partials);
  if constexpr (thermo == Thermo::virial)
    leave_partials<pair_threads>(Combine::sum, Xyz{sums.virial[0], sums.virial[1], sums.virial[2]}, partials);
}

template <class Real>
void sum_pairs_on_gpu(Device& device, const AtomPairPass<Real>& pass, const PairEvaluator<Real>& evaluator,
                      Thermo thermo) {
  CudaDevice& gpu = as_cuda(device);
  const LaunchShape shape = ClusterLane::launch_shape(pass.list, pass.packed, pair_threads);
  evaluator.visit([&]<class Evaluator>(const Evaluator& chosen) {
    if constexpr (!Evaluator::gives_density) {
      const auto with_sums = [&](auto* kernel, double* results, int count) {
        auto* partials = static_cast<double*>(gpu.scratch(shape.blocks.x * sizeof(PairSums)));
        launch(kernel, shape, gpu.stream(), pass, chosen, partials);
        combine_partials(gpu.stream(), Combine::sum, partials, shape.blocks.x, results, count);
      };
      if (thermo == Thermo::virial)
        return with_sums(sum_pairs<Thermo::virial, Real, Evaluator>, pass.sums->virial.data(), 3);
      if (thermo == Thermo::summed) {
        return with_sums(sum_pairs<Thermo::summed, Real, Evaluator>, reinterpret_cast<double*>(pass.sums),
                         std::tuple_size_v<DoublesOf<PairSums>>);
      }
    }
    launch(sum_pairs<Thermo::skipped, Real, Evaluator>, shape, gpu.stream(), pass, chosen, nullptr);
  });
}

}  // namespace a2::md
