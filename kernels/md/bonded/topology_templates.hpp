// The molecular topology on a device. A topology template gives an atom's bonded terms, exclusions and constraints, and
// names its bonded partners by how far their indices lie from its own. So all copies of a molecule share a few
// templates, and an atom that migrates takes its whole topology with it as one number.
#pragma once

#include <compare>

#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/bonded/bonded_styles.hpp"

namespace a2::md {

/// A place in a template's list of bonded partners. Slot 0 is the atom itself.
using Slot = std::uint8_t;
inline constexpr int most_slots = 256;

/// An atom with which another shares a bonded term, a constraint or an exclusion.
struct BondedPartner {
  int offset;        ///< The partner's index among all atoms, less the atom's own.
  bool is_excluded;  ///< Whether the neighbour list must leave the pair out.
  bool is_needed;    ///< Whether a term or a constraint needs the partner however far away it is.

  auto operator<=>(const BondedPartner&) const = default;
};

/// A bonded term, as one of its atoms sees it.
struct BondedTerm {
  int parameters;             ///< An index into the table of `BondedParameters`.
  std::array<Slot, 4> slots;  ///< The term's atoms, in order. A bond or an angle leaves the rest at 0.

  auto operator<=>(const BondedTerm&) const = default;
};

inline constexpr int most_outer_atoms = 4;

/// A central atom, and the outer atoms that are constrained to fixed distances from it. A triangle, such as rigid
/// water, also fixes the distance between its two outer atoms.
struct ConstraintCluster {
  int outer_atoms;  ///< 0 for an atom that is no cluster's centre.
  bool is_triangle;
  std::array<Slot, most_outer_atoms> slots;      ///< The outer atoms, among the centre's partners.
  std::array<double, most_outer_atoms> lengths;  ///< The distance to each outer atom, and then a triangle's base.

  A2_FORMULA int constraints() const { return is_triangle ? 3 : outer_atoms; }
  auto operator<=>(const ConstraintCluster&) const = default;
};

/// What atoms with the same charge and the same part in their molecules share, as places in the topology's tables.
struct TopologyTemplate {
  int first_partner, partners;
  int first_term, terms;
  int constraint_cluster;  ///< The cluster whose centre the atom is, or 0 for none.
  Slot constraint_centre;  ///< The partner that the atom is constrained to, or 0 for none.
};

/// A rank's atoms and ghosts by packed index, with their positions in double precision.
struct AtomsAndGhosts {
  PackedLayout layout;
  Atoms atoms;
  Ghosts ghosts;
  const int* ghost_order;

  A2_FORMULA int ghost(Index packed) const { return ghost_order[packed - layout.first_ghost()]; }
  A2_FORMULA Xyz position(Index packed) const {
    return packed < atoms.count ? atoms.position(packed) : ghosts.position(ghost(packed));
  }
  A2_FORMULA Label label(Index packed) const {
    return packed < atoms.count ? label_of(atoms.identity(packed)) : ghosts.label(ghost(packed));
  }
};

/// The topology's tables, and where each of a rank's atoms finds its bonded partners.
struct BondedView {
  /// The packed index of a partner that is neither an atom nor a ghost of this rank.
  static constexpr int absent = -1;

  AtomsAndGhosts packed;
  const TopologyTemplate* templates;
  const BondedPartner* partners;
  const BondedTerm* terms;
  const BondedParameters* parameters;
  const ConstraintCluster* constraint_clusters;
  int* partner_indices;  ///< The partners' packed indices, as [slot - 1][atom].
  const int* centres;    ///< With constraints, the atoms that are constrained to no other, in rising order.
  int centre_count;

  A2_FORMULA const Atoms& atoms() const { return packed.atoms; }
  A2_FORMULA const TopologyTemplate& template_of(Index atom) const {
    return templates[atoms().identity(atom).template_index];
  }

  /// The packed index of an atom's partner in a slot other than 0.
  A2_FORMULA int& partner_index(Index atom, int slot) const {
    return partner_indices[Index{slot - 1} * atoms().count + atom];
  }

  /// The packed index of an atom's partner in any slot.
  A2_FORMULA int packed_index(Index atom, int slot) const {
    return slot == 0 ? static_cast<int>(atom) : partner_index(atom, slot);
  }

  /// The position of an atom's partner, which must not be absent.
  A2_FORMULA Xyz position(Index atom, int slot) const { return packed.position(packed_index(atom, slot)); }
};

/// Gives the pair kernels each atom's and ghost's charge from its template, as a functor for each packed index.
template <class Real>
struct PlaceCharges {
  AtomsAndGhosts packed;
  Real* charges;

  A2_FORMULA void operator()(Index index) const {
    const bool is_occupied = packed.layout.is_occupied(index);
    charges[index] = static_cast<Real>(is_occupied ? packed.atoms.charges[packed.label(index).template_index] : 0);
  }
};

}  // namespace a2::md
