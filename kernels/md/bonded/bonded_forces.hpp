// The forces of bonds, angles, dihedrals, impropers and scaled pairs. Each atom works out its own part of every term
// that it is in, so no force is sent between threads or ranks, and sums repeat bit for bit.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/bonded/topology_templates.hpp"

namespace a2::md {

/// A term's energy, and the force on one of its atoms.
struct ForceOnAtom {
  double energy;
  Xyz force;
};

/// An angle's force on its atom number `own`, from 0. `first` and `second` are the vectors from each atom to the next.
A2_FORMULA ForceOnAtom angle_force(const AngleStyle& style, const Xyz& first, const Xyz& second, int own) {
  const Xyz normal = cross(first, second);
  const double area = norm(normal);
  const AngularEnergy angular = evaluate(style, std::atan2(area, -dot(first, second)));
  const double per_area = area > 0 ? angular.slope / area : 0;  // A straight angle has no plane to bend in.
  const Xyz on_start = per_area / dot(first, first) * cross(normal, first);
  const Xyz on_end = per_area / dot(second, second) * cross(normal, second);
  if (own == 1) return {angular.energy, -1 * (on_start + on_end)};
  return {angular.energy, own == 0 ? on_start : on_end};
}

/// A dihedral's or improper's force on its atom number `own`, given the vectors from each atom to the next. The
/// gradient is that of Blondel and Karplus (1996), which never divides by the angle's sine.
A2_FORMULA ForceOnAtom dihedral_force(const BondedParameters& parameters, const Xyz& first, const Xyz& axis,
                                      const Xyz& last, int own) {
  const Xyz before = cross(first, axis);
  const Xyz after = cross(axis, last);
  const double areas = std::sqrt(dot(before, before) * dot(after, after));
  const double length = norm(axis);
  TorsionAngle phi{areas > 0 ? dot(before, after) / areas : 0, areas > 0 ? length * dot(first, after) / areas : 1};
  const auto* const improper = std::get_if<ImproperStyle>(&parameters);
  const AngularEnergy angular =
      improper != nullptr ? evaluate(*improper, phi) : evaluate(get_unchecked<DihedralStyle>(parameters), phi);
  if (areas == 0) return {angular.energy, {}};  // Three atoms in a line leave the angle undefined.
  const Xyz on_start = angular.slope * length / dot(before, before) * before;
  const Xyz on_end = -angular.slope * length / dot(after, after) * after;
  if (own == 0 || own == 3) return {angular.energy, own == 0 ? on_start : on_end};
  const Xyz lever = 1 / (length * length) * (dot(first, axis) * on_start - dot(last, axis) * on_end);
  return {angular.energy, own == 1 ? -1 * (on_start + lever) : lever - on_end};
}

/// Adds the bonded forces, as a functor for each atom. It returns the atom's share of the energies and the virial.
struct AddBondedForces {
  static constexpr Combine how = Combine::sum;
  BondedView bonded;
  const MdControls* controls;
  double pair_cutoff;

  A2_FORMULA BondedSums operator()(Index n) const {
    BondedSums sums{};
    if (controls->displacement.is_stale) return sums;
    const TopologyTemplate& own = bonded.template_of(n);
    Xyz total{};
    for (int t = 0; t < own.terms; ++t) total = total + force_of(n, bonded.terms[own.first_term + t], sums);
    bonded.atoms().forces[n] = bonded.atoms().forces[n] + total;
    return sums;
  }

  /// One term's force on atom n. The term's forces sum to zero, so its virial may take their arms from its first atom.
  A2_FORMULA Xyz force_of(Index n, BondedTerm term, BondedSums& sums) const {
    const BondedParameters& parameters = bonded.parameters[term.parameters];
    const bool is_pair = std::holds_alternative<ScaledPair>(parameters);
    if (is_pair && bonded.packed_index(n, term.slots[1]) == BondedView::absent) return {};
    const Xyz first = separation(n, term.slots[0], term.slots[1]);
    if (is_pair || std::holds_alternative<BondStyle>(parameters)) return two_body_force(parameters, first, sums);

    const auto* const angle = std::get_if<AngleStyle>(&parameters);
    const Xyz second = separation(n, term.slots[1], term.slots[2]);
    const Xyz third = angle != nullptr ? Xyz{} : separation(n, term.slots[2], term.slots[3]);
    int own = 0;  // Atom n's number in the term, which is where slot 0 is.
    Xyz arm{};
    if (term.slots[0] != 0) {
      own = 1 + (term.slots[1] != 0 ? 1 + (term.slots[2] != 0 ? 1 : 0) : 0);
      arm = first + (own > 1 ? second : Xyz{}) + (own > 2 ? third : Xyz{});
    }
    const ForceOnAtom part = angle != nullptr ? angle_force(*angle, first, second, own)
                                              : dihedral_force(parameters, first, second, third, own);
    sums.angle += angle != nullptr ? part.energy / 3 : 0;
    sums.dihedral += std::holds_alternative<DihedralStyle>(parameters) ? part.energy / 4 : 0;
    sums.improper += std::holds_alternative<ImproperStyle>(parameters) ? part.energy / 4 : 0;
    add_outer_product(sums.virial.data(), arm, part.force);
    return part.force;
  }

  /// The vector from one of atom n's partners to another.
  A2_FORMULA Xyz separation(Index n, Slot from, Slot to) const {
    return controls->extended.box.minimum_image(bonded.position(n, to) - bonded.position(n, from));
  }

  /// The force of a bond or a scaled pair on its first atom. Each of the two atoms lists itself first.
  A2_FORMULA Xyz two_body_force(const BondedParameters& parameters, const Xyz& to_other, BondedSums& sums) const {
    const double r2 = dot(to_other, to_other);
    PairInteraction<double> pair{};
    if (const auto* const bond = std::get_if<BondStyle>(&parameters)) {
      pair = evaluate(*bond, r2);
      sums.bond += pair.energy / 2;
    } else {
      pair = get_unchecked<ScaledPair>(parameters)(r2, r2 < pair_cutoff * pair_cutoff);
      sums.van_der_waals += pair.energy / 2;
      sums.coulomb += pair.coulomb_energy / 2;
    }
    add_outer_product(sums.virial.data(), to_other, pair.force_over_r / 2 * to_other);
    return -pair.force_over_r * to_other;
  }
};

/// Adds each atom's share of its bonded terms to its tally.
struct TallyBondedTerms {
  AddBondedForces forces;
  TallyRequest request;

  A2_FORMULA void operator()(Index n) const {
    const BondedView& bonded = forces.bonded;
    const TopologyTemplate& own = bonded.template_of(n);
    for (int t = 0; t < own.terms; ++t)
      add_weighted(request.tallies[n], 1.0, share_of(n, bonded.terms[own.first_term + t]));
  }

  A2_FORMULA Tally share_of(Index n, BondedTerm term) const {
    const BondedParameters& parameters = forces.bonded.parameters[term.parameters];
    if (std::holds_alternative<ScaledPair>(parameters) || std::holds_alternative<BondStyle>(parameters)) {
      BondedSums half{};
      forces.force_of(n, term, half);
      return tally_of(half.bond + half.van_der_waals + half.coulomb, half.virial);
    }
    const auto* const angle = std::get_if<AngleStyle>(&parameters);
    const int count = angle != nullptr ? 3 : 4;
    std::array<Xyz, 3> links{};
    std::array<Xyz, 4> positions{};
    int own = 0;
    for (int a = 1; a < count; ++a) {
      links[a - 1] = forces.separation(n, term.slots[a - 1], term.slots[a]);
      positions[a] = positions[a - 1] + links[a - 1];
      if (term.slots[a] == 0) own = a;
    }
    std::array<Xyz, 4> on_atoms{};
    double energy = 0;
    for (int a = 0; a < count; ++a) {
      const ForceOnAtom part = angle != nullptr ? angle_force(*angle, links[0], links[1], a)
                                                : dihedral_force(parameters, links[0], links[1], links[2], a);
      on_atoms[a] = part.force;
      energy = part.energy;
    }
    return share_of_term(request.partition, energy, positions, on_atoms, count, own);
  }
};

}  // namespace a2::md
