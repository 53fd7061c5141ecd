#include "kernels/md/cpu/verlet_list.hpp"

#include <stdexcept>

#include "kernels/md/cpu/cpu_pair_pass.hpp"
#include "kernels/md/cpu/near_atoms.hpp"

namespace a2::md {
namespace {

/// Loads a vector of one atom's neighbours.
template <class Evaluator, class Real>
A2_FORMULA NeighbourLanes<Lanes<Real>> gather(const ClusterPairPass<Real>& pass, int owner,
                                              const RowStart* neighbours) {
  const typename Lanes<Real>::Tag tag;
  const PackedCoordinates<Real>& packed = pass.packed;
  auto columns = load_columns(simd::Rebind<Coordinate<Real>, decltype(tag)>(),
                              [&](int lane) { return &packed.records->x + neighbours[lane]; });
  auto loaded = offsets_to(packed.records[owner], static_cast<Real>(packed.unit), columns);
  if constexpr (reads_scalar<Evaluator>) {
    const RowStart* const again = reloaded<Lanes<Real>::count>(neighbours);
    const auto scalar_at = [&](std::size_t row) {
      return reinterpret_cast<const Real*>(reinterpret_cast<const char*>(pass.arrays.scalars) +
                                           row * (sizeof(Real) / 4));
    };
    loaded.scalar = load_columns(tag, [&](int lane) { return scalar_at(again[lane]); })[0];
  }
  return loaded;
}

/// Leaves a half list's forces or densities with the neighbours too, in their rows of `PairPass::from_other_lists`.
template <class Result, class V, class Real>
A2_FORMULA void scatter(const RowStart* neighbours, const Result& pair, const std::array<V, 3>& d, Real* table) {
  const auto row_of = [&, again = reloaded<V::count>(neighbours)](int lane) { return table + again[lane]; };
  if constexpr (std::is_same_v<Result, PairDensities<V>>) {
    std::array<Real, V::count> densities;
    pair.at_other.store(densities.data());
    const Real* const stored = reloaded<V::count>(densities.data());
#pragma GCC unroll 16
    for (int lane = 0; lane < V::count; ++lane) *row_of(lane) += stored[lane];
  } else {
    auto along = [&](int axis) { return (pair.force_over_r * d[axis]).raw; };
    add_to_columns(typename V::Tag(), {along(0), along(1), along(2), along(2)}, row_of);
  }
}

/// The kernel. One loop runs through all of a cluster's vectors, since no branch predictor could guess how many each
/// atom has. As in `for_each_vector`, they are loaded an iteration ahead.
template <bool with_sums, bool is_half, class Real, class Evaluator>
__attribute__((flatten)) void sum_listed(const ClusterPairPass<Real> pass, const Evaluator evaluator,
                                         const RowStart* neighbours, const int* owners) {
  using V = Lanes<Real>;
  const PackedCoordinates<Real>& packed = pass.packed;
  PairSums sums{};
  auto next = gather<Evaluator>(pass, *owners, neighbours);
  while (*owners < packed.atoms) {
    const Index cluster = *owners / cluster_size;
    ClusterTotals<Evaluator, with_sums, V> totals{};
    for (; *owners < (cluster + 1) * cluster_size; ++owners, neighbours += V::count) {
      auto [d, type, scalar] = std::exchange(next, gather<Evaluator>(pass, owners[1], neighbours + V::count));
      V r2 = squared(d);
      auto own = pass.template atom<Evaluator>(*owners, packed.records[*owners].type);
      auto pair = choose(r2 < pass.cutoff * pass.cutoff, evaluator(r2, own, atom_for<Evaluator>(type, scalar)));
      totals.add(*owners & (cluster_size - 1), pair, d[0], d[1], d[2]);
      if constexpr (is_half) scatter(neighbours, pair, d, pass.from_other_lists);
    }
    finish_cluster<Evaluator, with_sums, is_half>(pass, cluster, totals, sums);
  }
  if constexpr (with_sums) *pass.sums = sums;
}

}  // namespace

template <class Real>
void VerletList<Real>::build(const Pruning<Real>& pruning) {
  constexpr int lanes = Lanes<Real>::count;
  if (pruning.packed.count() >= 1 << 30)
    throw std::length_error("a rank has over 2^30 atoms and ghosts: use more ranks");

  // The padding cycles through the empty cluster, or each lane's `scatter` would wait for the one before.
  std::array<RowStart, lanes> padding;
  const int first_padding = pruning.packed.empty_cluster() * cluster_size;
  for (int lane = 0; lane < lanes; ++lane) padding[lane] = RowStart{4} * (first_padding + lane % cluster_size);

  std::vector<RowStart> found;
  Index vectors = 0;
  const auto append = [&](int owner, const RowStart* neighbours, int count) {
    const Index more = ceil_div(count, lanes) + 1;
    if (std::ssize(owners_) < vectors + more) {
      owners_.resize(vectors + vectors / 8 + more);
      neighbours_.resize(owners_.size() * lanes);
    }
    std::ranges::copy(padding, std::copy_n(neighbours, count, &neighbours_[vectors * lanes]));
    std::fill_n(&owners_[vectors], more, owner);
    vectors += more - 1;
  };
  for (int cluster = 0; cluster < pruning.packed.local_clusters(); ++cluster) {
    const Index listed = pruning.list.counts[cluster].inner;
    if (listed == 0) continue;
    const Index pitch = room_for_neighbours<Real>(listed);
    if (std::ssize(found) < cluster_size * pitch) found.resize(cluster_size * pitch);
    std::array counts = find_neighbours(pruning, cluster, found.data(), pitch);
    if (counts[0] == 0) found[counts[0]++] = padding[0];  // Or a lone cluster would be given no forces.
    for (int i = 0; i < cluster_size; ++i) append(cluster * cluster_size + i, &found[i * pitch], counts[i]);
  }
  append(first_padding, nullptr, 0);
}

template <class Real>
void VerletList<Real>::sum(const ClusterPairPass<Real>& pass, const PairEvaluator<Real>& evaluator) const {
  evaluator.visit([&]<class Evaluator>(const Evaluator& chosen) {
    if constexpr (Evaluator::is_costly) {
      with_kind_of<Evaluator>(pass, [&](auto with_sums, auto is_half) {
        sum_listed<with_sums, is_half>(pass, chosen, neighbours_.data(), owners_.data());
      });
    }
  });
}

template class VerletList<float>;
template class VerletList<double>;

}  // namespace a2::md
