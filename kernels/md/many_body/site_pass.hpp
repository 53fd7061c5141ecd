// A pass over the sites of a many-body potential: what the CPU's and the GPU's kernels for it have in common. Each site
// sets its centre's result, and leaves its neighbours' parts in `ExactSum`s, which neighbour_sums.hpp takes to their
// atoms.
#pragma once

#include <variant>

#include "kernels/device/exact_sum.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "kernels/md/many_body/stillinger_weber.hpp"
#include "kernels/md/many_body/tersoff.hpp"
#include "kernels/md/pair/pair_pass.hpp"

namespace a2::md {

template <class Real>
using ManyBodyStyle = std::variant<StillingerWeber<Real>, Tersoff<Real>>;

/// `Result` is what the pass finds for each atom: its force, an `Xyz`, or its `Tally`.
template <class Real, class Result>
struct SitePass {
  static constexpr int width = std::tuple_size_v<Result>;

  PackedCoordinates<Real> packed;
  Real cutoff;
  MdControls* controls;
  Result* results;
  ExactSum* of_neighbours;  ///< A row of `width` for each packed index.
  PairSums* sums;           ///< With forces, where the energy and the virial go; null if they are not wanted.
  Partition partition;      ///< With tallies.

  /// Sets the result of a site's centre. NaN ends the run, as it must if a neighbour's sum could overflow.
  A2_FORMULA void set_centre(Index atom, Result result, int bonds, bool is_in_range) const {
    if (bonds > most_bonds) controls->has_too_many_bonds = true;
    if (bonds > most_bonds || !is_in_range) result[0] = std::numeric_limits<double>::quiet_NaN();
    results[atom] = result;
  }

  /// Adds one number to a neighbour's row, and returns whether its sum can hold that.
  A2_FORMULA bool add_to_neighbour(Index index, int column, double value) const {
    of_neighbours[index * width + column].add(value);
    return std::fabs(value) < ExactSum::most / most_bonds;
  }
};

/// What one bond of a site gives its two atoms, and the whole system.
template <class V, std::size_t width>
struct BondShares {
  std::array<V, width> centre;
  std::array<V, width> neighbour;
  PairSumsOf<V> sums;
};

/// The force on a bond's neighbour from a term of that bond and another.
template <class V>
A2_FORMULA std::array<V, 3> force_of(const ThreeBody<V>& term, const Bond<V>& own, const Bond<V>& other) {
  const V across = term.by_cosine * own.inverse_length;
  const V along = across * own.cosine_with(other) - term.by_length;
  const auto on = [&](int axis) { return along * own.direction[axis] - across * other.direction[axis]; };
  return {on(0), on(1), on(2)};
}

template <class V>
A2_FORMULA std::array<V, 3> along(const Bond<V>& bond, V size) {
  return {size * bond.direction[0], size * bond.direction[1], size * bond.direction[2]};
}

/// The forces of bond j of a site, once `two_body` has seen all its bonds.
template <class Style, class V>
A2_FORMULA BondShares<V, 3> bond_forces(const Style& style, V centre, const Bond<V>* bonds, int count, int j) {
  Bond<V> own = bonds[j];
  V energy = own.two_body.value;
  std::array<V, 3> force = along(own, -own.two_body.slope);
  for (int k = 0; k < count; ++k) {
    if (k == j) continue;
    ThreeBody<V> term = style.three_body(centre, own, bonds[k]);
    energy = energy + term.energy;
    add_weighted(force, V(1), force_of(term, own, bonds[k]));
  }
  auto [x, y, z] = along(own, own.length);
  auto [fx, fy, fz] = force;
  return {{-fx, -fy, -fz}, force, {energy, {x * fx, y * fy, z * fz, x * fy, x * fz, y * fz}, V(0)}};
}

/// The tallies of bond j of a site. In equal parts, a two-body term is halved and a three-body term goes in thirds.
template <class Style, class V>
A2_FORMULA BondShares<V, 10> bond_tallies(const Style& style, V centre, const Bond<V>* bonds, int count, int j,
                                          Partition partition) {
  const Bond<V>& own = bonds[j];
  std::array<V, 3> arm = along(own, own.length);
  BondShares<V, 10> shares{};
  if (partition == Partition::for_heat) {
    BondShares<V, 3> forces = bond_forces(style, centre, bonds, count, j);
    shares.centre[0] = forces.sums.energy;
    shares.neighbour = tally_of(V(0), arm, forces.neighbour);
    return shares;
  }
  TallyOf<V> of_triplets{};
  for (int k = 0; k < count; ++k) {
    if (k == j) continue;
    for (int turn = 0; turn < 2; ++turn) {
      const Bond<V>& first = bonds[turn == 0 ? j : k];
      const Bond<V>& second = bonds[turn == 0 ? k : j];
      ThreeBody<V> term = style.three_body(centre, first, second);
      add_weighted(of_triplets, V(1), tally_of(term.energy, along(first, first.length), force_of(term, first, second)));
    }
  }
  add_weighted(shares.centre, V(0.5), tally_of(own.two_body.value, arm, along(own, -own.two_body.slope)));
  shares.neighbour = shares.centre;
  add_weighted(shares.centre, V(1.0 / 6), of_triplets);  // The other bond of each triplet gives it as much.
  add_weighted(shares.neighbour, V(1.0 / 3), of_triplets);
  return shares;
}

/// Whichever of those two a pass is for.
template <class Real, class Result, class Style, class V>
A2_FORMULA auto bond_shares(const SitePass<Real, Result>& pass, const Style& style, V centre, const Bond<V>* bonds,
                            int count, int j) {
  if constexpr (std::is_same_v<Result, Tally>) {
    return bond_tallies(style, centre, bonds, count, j, pass.partition);
  } else {
    return bond_forces(style, centre, bonds, count, j);
  }
}

// The list must have each pair from both sides, and the ghosts too.

template <class Real, class Result>
void sum_sites_on_cpu(const SitePass<Real, Result>& pass, const PairList& list, const ManyBodyStyle<Real>& style);

/// `inner_range` is in the units of the packed coordinates.
template <class Real, class Result>
void sum_sites_on_gpu(Device& gpu, const SitePass<Real, Result>& pass, const AtomList& list, Prunes prunes,
                      Real inner_range, const ManyBodyStyle<Real>& style);

}  // namespace a2::md
