// What the CPU's two pair kernels share: masking a vector of pairs, and finishing a cluster.
#pragma once

#include "kernels/md/cpu/cluster_neighbours.hpp"
#include "kernels/md/pair/pair_pass.hpp"

namespace a2::md {

/// The interaction in the chosen lanes, and `otherwise` in the rest.
template <class V>
A2_FORMULA PairInteraction<V> choose(typename V::Mask chosen, const PairInteraction<V>& pair,
                                     const PairInteraction<V>& otherwise = {}) {
  return {pair.energy.where(chosen, otherwise.energy), pair.force_over_r.where(chosen, otherwise.force_over_r),
          pair.coulomb_energy.where(chosen, otherwise.coulomb_energy)};
}

/// The densities in the chosen lanes, and zero in the rest.
template <class V>
A2_FORMULA PairDensities<V> choose(typename V::Mask chosen, const PairDensities<V>& pair) {
  return {pair.at_own.where(chosen, {}), pair.at_other.where(chosen, {})};
}

/// Sums the lanes of a cluster's totals, and stores them. In a half list, the earlier clusters have by now left their
/// part: densities to add, or the forces on their own atoms, which count in reverse by Newton's third law.
template <class Evaluator, bool with_sums, bool is_half, class Real, class Totals>
A2_FORMULA void finish_cluster(const ClusterPairPass<Real>& pass, Index cluster, const Totals& totals, PairSums& sums) {
  using V = Lanes<Real>;
  const Index first = cluster * cluster_size;
  Real* const from_others = is_half ? pass.from_other_lists + 4 * first : nullptr;
  std::array<std::array<double, Totals::components>, cluster_size> by_atom{};
#pragma GCC unroll 3
  for (int c = 0; c < Totals::components; ++c) {
    const auto& lanes = totals.by_atom;
    std::array own = V::sums(lanes[0][c], lanes[1][c], lanes[2][c], lanes[3][c]);
    for (int i = 0; i < cluster_size; ++i) {
      if constexpr (is_half) own[i] += Evaluator::gives_density ? from_others[4 * i + c] : -from_others[4 * i + c];
      by_atom[i][c] = own[i];
    }
  }
  if constexpr (is_half) std::fill_n(from_others, 4 * cluster_size, 0);
  for (int i = 0; i < cluster_size && first + i < pass.packed.atoms; ++i) Totals::store(pass, first + i, by_atom[i]);
  if constexpr (with_sums) totals.add_sums_to(sums, is_half ? 1 : 0.5, [](V lanes) -> double { return lanes.sum(); });
}

/// Calls `visit(with_sums, is_half)` with those of a pass, as constants.
template <class Evaluator, class Real, class Visit>
void with_kind_of(const ClusterPairPass<Real>& pass, const Visit& visit) {
  const auto with_list = [&](auto with_sums) {
    pass.list.is_half ? visit(with_sums, std::true_type()) : visit(with_sums, std::false_type());
  };
  if constexpr (!Evaluator::gives_density) {
    if (pass.sums != nullptr) return with_list(std::true_type());
  }
  with_list(std::false_type());
}

}  // namespace a2::md
