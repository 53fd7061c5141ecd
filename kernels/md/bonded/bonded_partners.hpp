// Finds each atom's bonded partners among a rank's atoms and ghosts, whenever the neighbour lists are built.
#pragma once

#include "kernels/device/atomic.hpp"
#include "kernels/device/combine.hpp"
#include "kernels/md/bonded/topology_templates.hpp"

namespace a2::md {

/// A hash table from an atom's index among all atoms to the packed indices of its images. Each bucket is a linked list
/// of packed indices plus one, so that zeroed memory is an empty table.
struct AtomHashTable {
  int* heads;          ///< The first entry of each bucket.
  int* next;           ///< The entry that follows each packed index.
  std::uint32_t mask;  ///< The bits of an atom's index that choose its bucket.
};

/// Fills an `AtomHashTable`, as a functor for each packed index.
struct HashAtoms {
  AtomsAndGhosts packed;
  AtomHashTable table;

  A2_FORMULA void operator()(Index index) const {
    if (!packed.layout.is_occupied(index)) return;
    int* const head = table.heads + (packed.label(index).index & table.mask);
    table.next[index] = atomic_exchange(head, static_cast<int>(index) + 1);
  }
};

/// A partner that is needed and absent, numbered so that a reduction can find the last one. Slot 0 means none.
struct MissingPartner {
  Index atom;  ///< The index, among all atoms, of the atom that needs it.
  int slot;

  A2_FORMULA Index number() const { return most_slots * atom + slot; }
  static MissingPartner numbered(Index number) { return {number / most_slots, static_cast<int>(number % most_slots)}; }
};

/// Finds the nearest image within `range` of each bonded partner, as a functor for each atom. It returns the number of
/// a `MissingPartner`, or 0.
struct FindPartners {
  static constexpr Combine how = Combine::maximum;
  BondedView bonded;
  AtomHashTable table;
  double range;
  int*
      is_centre;  ///< With constraints, gets 1 for each atom that is its own `constraint_centre`, and 0 for the others.

  A2_FORMULA double operator()(Index n) const {
    const Atoms& atoms = bonded.atoms();
    const Index index = atoms.identity(n).index;
    const TopologyTemplate& own = bonded.template_of(n);
    Index missing = 0;
    for (int slot = 1; slot < own.partners; ++slot) {
      const BondedPartner partner = bonded.partners[own.first_partner + slot];
      const int found = nearest_image(static_cast<std::uint32_t>(index + partner.offset), atoms.position(n));
      bonded.partner_index(n, slot) = found;
      if (found == BondedView::absent && partner.is_needed) missing = MissingPartner{index, slot}.number();
    }
    if (atoms.constraint_centres != nullptr) {
      atoms.constraint_centres[n] = bonded.packed_index(n, own.constraint_centre);
      is_centre[n] = own.constraint_centre == 0 ? 1 : 0;
    }
    return static_cast<double>(missing);
  }

  /// The packed index of an atom's image nearest to `position`. A tie goes to the lower, as buckets are in no order.
  A2_FORMULA int nearest_image(std::uint32_t index, const Xyz& position) const {
    int best = BondedView::absent;
    double least = range * range;
    for (int entry = table.heads[index & table.mask] - 1; entry >= 0; entry = table.next[entry] - 1) {
      if (bonded.packed.label(entry).index != index) continue;
      const Xyz d = bonded.packed.position(entry) - position;
      const double r2 = dot(d, d);
      if (r2 > least || (r2 == least && entry > best)) continue;
      best = entry;
      least = r2;
    }
    return best;
  }
};

/// Fills `BondedView::centres`, so that no lane of a constraint kernel idles: a functor for each atom.
struct ListCentres {
  Atoms atoms;
  const int* centres_before;  ///< The scan of `FindPartners::is_centre`.
  int* centres;
  int* count;

  A2_FORMULA void operator()(Index n) const {
    const bool is_centre = atoms.constraint_centre(n) == n;
    if (is_centre) centres[centres_before[n]] = static_cast<int>(n);
    if (n == atoms.count - 1) *count = centres_before[n] + (is_centre ? 1 : 0);
  }
};

/// Whether a term's atoms, each taken at the image nearest to one of them, are over half the box apart. One of them is
/// then the wrong image, or would be as seen from another.
template <class PositionOfSlot>
A2_FORMULA bool spans_half_the_box(const BondedTerm& term, const Box& box, const PositionOfSlot& position_of) {
  for (int n = 1; n < 4; ++n) {
    for (int m = 0; m < n; ++m) {
      const Xyz periods = box.periods_in(position_of(term.slots[n]) - position_of(term.slots[m]));
      if (dot(periods, periods) != 0) return true;
    }
  }
  return false;
}

/// Looks for terms that span half of a thin box, as a functor for each atom after `FindPartners`. It returns 0, or one
/// more than the index of an atom that has such a term.
struct FindOverlongTerms {
  static constexpr Combine how = Combine::maximum;
  BondedView bonded;
  Box box;
  const double* missing_partner;  ///< The result of `FindPartners`. Unless it is 0, terms cannot be looked at.

  A2_FORMULA double operator()(Index n) const {
    if (*missing_partner != 0) return 0;
    const TopologyTemplate& own = bonded.template_of(n);
    const auto position_of = [&](int slot) { return bonded.position(n, slot); };
    for (int t = own.first_term; t < own.first_term + own.terms; ++t) {
      const BondedTerm& term = bonded.terms[t];
      if (std::holds_alternative<ScaledPair>(bonded.parameters[term.parameters])) continue;
      if (spans_half_the_box(term, box, position_of)) return static_cast<double>(bonded.atoms().identity(n).index + 1);
    }
    return 0;
  }
};

}  // namespace a2::md
