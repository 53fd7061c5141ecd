// The CPU's cluster pair kernel (Pall and Hess, Comput. Phys. Commun. 184, 2641, 2013), for evaluators that are cheap
// enough to call for every listed pair, and then mask.
#include "kernels/md/cpu/cpu_pair_pass.hpp"

namespace a2::md {
namespace {

template <bool with_sums, bool is_half, class Real, class Evaluator>
A2_FORMULA void sum_cluster(const ClusterPairPass<Real>& pass, const Evaluator& evaluator, Index cluster,
                            PairSums& sums) {
  using V = Lanes<Real>;
  using Order = Transposition<Real>;
  const Index first = cluster * cluster_size;
  ClusterNeighbours<Real> neighbours(pass.packed, cluster, pass.list.entries_of(cluster));
  std::array<typename Evaluator::template Atom<Real>, cluster_size> own;
  for (int i = 0; i < cluster_size; ++i)
    own[i] = pass.template atom<Evaluator>(first + i, pass.packed.records[first + i].type);

  ForceTotals<Evaluator, with_sums, V> totals{};
  const auto load = [&](int n) __attribute__((always_inline)) {
    return reads_scalar<Evaluator> ? neighbours.load(n, pass.arrays.scalars) : neighbours.load(n);
  };
  const auto visit = [&](int n, const NeighbourLanes<V>& loaded, auto has_exclusions) __attribute__((always_inline)) {
    // Each loop takes all four atoms through one step, so that their chains of dependent instructions overlap.
    auto other = atom_for<Evaluator>(loaded.type, loaded.scalar);
    std::array<V, cluster_size> squares;
    std::array<PairInteraction<V>, cluster_size> pairs;
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) squares[i] = squared(neighbours.separation(i, loaded)).computed_here();
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      V r2 = squares[i];
      PairInteraction<V> pair = evaluator(r2, own[i], other);
      if constexpr (has_exclusions) {
        PairInteraction<V> excluded{};
        if constexpr (Evaluator::has_charges) excluded = evaluator.excluded(r2, own[i], other);
        pair = choose(Order::mask_of(pass.list.exclusion_mask_of(cluster).from(i, n)), excluded, pair);
      }
      if constexpr (has_exclusions && is_half) {  // Pairs within the cluster still come twice.
        const V share = V(Real{0.5}).where(Order::mask_of(n < cluster_size ? 0xF >> n : 0), Real{1});
        pair = {pair.energy * share, pair.force_over_r * share, pair.coulomb_energy * share};
      }
      pairs[i] = choose(r2 < pass.cutoff * pass.cutoff, pair);
      pairs[i].force_over_r = pairs[i].force_over_r.computed_here();
    }
    std::array<V, 3> on_cluster;  // The force of each neighbour on all four atoms.
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      PairInteraction<V> pair = pairs[i];
      std::array<V, 3> d = neighbours.separation(i, loaded);
      totals.add(i, pair, d[0], d[1], d[2]);
      for (int axis = 0; axis < 3; ++axis)
        on_cluster[axis] = i == 0 ? pair.force_over_r * d[axis] : on_cluster[axis] + pair.force_over_r * d[axis];
    }
    if constexpr (is_half) neighbours.add(n, on_cluster, pass.from_other_lists);
  };
  for_each_vector<Real>(pass.list.counts[cluster], load, visit);
  finish_cluster<Evaluator, with_sums, is_half>(pass, cluster, totals, sums);
}

template <bool with_sums, bool is_half, class Real, class Evaluator>
__attribute__((flatten)) void sum_pairs(const ClusterPairPass<Real> pass, const Evaluator evaluator) {
  PairSums sums{};
  for (Index cluster = 0; cluster < pass.packed.local_clusters(); ++cluster) {
    if (pass.list.counts[cluster].inner > 0) sum_cluster<with_sums, is_half>(pass, evaluator, cluster, sums);
  }
  if constexpr (with_sums) *pass.sums = sums;
}

}  // namespace

template <class Real>
void sum_pairs_on_cpu(const ClusterPairPass<Real>& pass, const PairEvaluator<Real>& evaluator) {
  evaluator.visit([&]<class Evaluator>(const Evaluator& chosen) {
    if constexpr (!Evaluator::is_costly)
      with_kind_of<Evaluator>(pass, [&](auto with_sums, auto is_half) { sum_pairs<with_sums, is_half>(pass, chosen); });
  });
}

template void sum_pairs_on_cpu(const ClusterPairPass<float>&, const PairEvaluator<float>&);
template void sum_pairs_on_cpu(const ClusterPairPass<double>&, const PairEvaluator<double>&);

}  // namespace a2::md
