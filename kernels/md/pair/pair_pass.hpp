// A pass over one neighbour list, which sums an evaluator over the pairs within the cutoff: what the CPU's and the
// GPU's kernels for it have in common.
#pragma once

#include "kernels/device/device.hpp"
#include "kernels/md/neighbours/atom_list.hpp"
#include "kernels/md/pair/evaluators.hpp"

namespace a2::md {

/// The per-atom arrays that a pass reads and writes. Those that its evaluator has no use for are null.
template <class Real>
struct PairArrays {
  /// The charge or the embedding slope at each packed index, as the evaluator's `Atom` has it. A CPU reads up to
  /// `spare_scalars` beyond the last.
  const Real* scalars = nullptr;
  Xyz* forces = nullptr;
  double* densities = nullptr;
};

inline constexpr int spare_scalars = 3;

template <class Real>
struct PairPass {
  PackedCoordinates<Real> packed;
  Real cutoff;
  const DisplacementCheck* displacement;
  PairArrays<Real> arrays;
  bool adds;       ///< Whether the pass adds to the forces or densities. A step's first pass sets them.
  PairSums* sums;  ///< Where the energy and the virial go; null if they are not wanted.

  template <class Evaluator>
  A2_FORMULA auto atom(Index index, Coordinate<Real> type) const {
    return atom_for<Evaluator, Real>(static_cast<Real>(type), reads_scalar<Evaluator> ? arrays.scalars[index] : 0);
  }
};

/// A CPU's pass, with its list.
template <class Real>
struct ClusterPairPass : PairPass<Real> {
  PairList list;

  /// A half list's scratch, which is zero between passes: a row of four for each of this rank's atoms, where the pairs
  /// in other clusters' lists leave their part of its total.
  Real* from_other_lists;
};

enum class Prunes : std::uint8_t { never, if_due, always };

A2_FORMULA bool is_due(Prunes prunes, const DisplacementCheck& check) {
  return prunes == Prunes::always || (prunes == Prunes::if_due && check.must_prune);
}

/// A GPU's pass, with its list. The first pass after a move also prunes that.
template <class Real>
struct AtomPairPass : PairPass<Real> {
  AtomList list;
  Prunes prunes;
  Real inner_range;  ///< In the units of the packed coordinates.
};

/// The forces on a cluster's atoms as they add up, and if `with_sums`, the energy and the virial of its pairs.
template <class Evaluator, bool with_sums, class V>
struct ForceTotals {
  static constexpr int components = 3;

  std::array<std::array<V, components>, cluster_size> by_atom;
  std::conditional_t<with_sums, PairSumsOf<V>, std::monostate> sums;

  /// Adds a pair of atom i. The separation runs from the other atom to that one.
  A2_FORMULA void add(int i, const PairInteraction<V>& pair, V x, V y, V z) {
    std::array<V, 3>& force = by_atom[i];
    force = {force[0] + pair.force_over_r * x, force[1] + pair.force_over_r * y, force[2] + pair.force_over_r * z};
    if constexpr (with_sums) {
      sums.energy = sums.energy + pair.energy;
      Tensor<V> virial = outer_product(pair.force_over_r, x, y, z);
      for (int n = 0; n < 6; ++n) sums.virial[n] = sums.virial[n] + virial[n];
      if constexpr (Evaluator::has_charges) sums.coulomb_energy = sums.coulomb_energy + pair.coulomb_energy;
    }
  }

  /// Adds the energy and the virial to `all`. `total` turns a V into a double. A full list has each pair from both
  /// sides, so its `share` is a half.
  template <class Total>
  A2_FORMULA void add_sums_to(PairSums& all, double share, const Total& total) const {
    all.energy += share * total(sums.energy);
    for (int n = 0; n < 6; ++n) all.virial[n] += share * total(sums.virial[n]);
    all.coulomb_energy += share * total(sums.coulomb_energy);
  }

  template <class Real>
  A2_FORMULA static void store(const PairPass<Real>& pass, Index atom, const Xyz& force) {
    Xyz& stored = pass.arrays.forces[atom];
    for (int axis = 0; axis < 3; ++axis) stored[axis] = force[axis] + (pass.adds ? stored[axis] : 0);
  }
};

/// The electron densities at a cluster's atoms as they add up.
template <class V>
struct DensityTotals {
  static constexpr int components = 1;

  std::array<std::array<V, components>, cluster_size> by_atom;

  A2_FORMULA void add(int i, const PairDensities<V>& pair, V /*x*/, V /*y*/, V /*z*/) {
    by_atom[i][0] = by_atom[i][0] + pair.at_own;
  }

  template <class Real>
  A2_FORMULA static void store(const PairPass<Real>& pass, Index atom, const std::array<double, components>& density) {
    double& stored = pass.arrays.densities[atom];
    stored = density[0] + (pass.adds ? stored : 0);
  }
};

template <class Evaluator, bool with_sums, class V>
using ClusterTotals =
    std::conditional_t<Evaluator::gives_density, DensityTotals<V>, ForceTotals<Evaluator, with_sums, V>>;

/// Makes a pass on a CPU, for an evaluator that is not costly. `VerletList` serves the others.
template <class Real>
void sum_pairs_on_cpu(const ClusterPairPass<Real>& pass, const PairEvaluator<Real>& evaluator);

/// Queues a pass on a GPU. The host does not yet know whether the lists are stale, so the kernel looks, and then does
/// nothing.
template <class Real>
void sum_pairs_on_gpu(Device& gpu, const AtomPairPass<Real>& pass, const PairEvaluator<Real>& evaluator, Thermo thermo);

}  // namespace a2::md
