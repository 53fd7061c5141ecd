// Functors that move atoms to the ranks that own them when the neighbour lists are rebuilt.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/atoms/rank_slots.hpp"

namespace a2::md {

/// Wraps the constraint centres, which include all free atoms, so that the other atoms can then go beside them.
struct WrapCentres {
  Atoms atoms;
  Box box;

  A2_FORMULA void operator()(Index n) const {
    if (atoms.constraint_centre(n) == n) box.wrap(atoms.position(n), atoms.identity(n).image);
  }
};

/// Applies the periodic boundary conditions to an atom. With constraints, `WrapCentres` must have run.
A2_FORMULA void wrap_atom(const Atoms& atoms, const Box& box, Index n) {
  if (atoms.constraint_centres == nullptr) return box.wrap(atoms.position(n), atoms.identity(n).image);
  if (const Index centre = atoms.constraint_centre(n); centre != n)
    box.wrap_beside(atoms.position(centre), atoms.position(n), atoms.identity(n).image);
}

/// A rank's atoms in a migration, as the source of a `Sorting`: those that were here, less those that leave, and then
/// those that have arrived.
struct MigratedAtoms {
  Atoms atoms;
  const AtomRow* arrivals;
  Bricks bricks;
  int rank;
  bool all_stay;

  /// The rank that an atom that was here now belongs to, however far away.
  A2_FORMULA int owner(Index n) const { return bricks.owner_of(atoms.position(atoms.constraint_centre(n))); }
  A2_FORMULA bool includes(Index n) const { return all_stay || n >= atoms.count || owner(n) == rank; }

  A2_FORMULA const Xyz& position(Index n) const {
    return n < atoms.count ? atoms.position(n) : arrivals[n - atoms.count].position;
  }
};

/// Wraps each atom, and counts those that leave for each rank.
struct CountLeavingAtoms {
  MigratedAtoms source;
  RankSlots slots;

  A2_FORMULA void operator()(Index n) const {
    wrap_atom(source.atoms, source.bricks.frame(), n);
    if (const int owner = source.owner(n); owner != source.rank) slots.count(owner);
  }
};

struct PackLeavingAtoms {
  MigratedAtoms source;
  RankSlots slots;
  AtomRow* outbox;

  A2_FORMULA void operator()(Index n) const {
    const int owner = source.owner(n);
    if (owner == source.rank) return;
    AtomRow& row = outbox[slots.take(owner)];
    const auto pack = [&](auto member, const auto* column) {
      if (column != nullptr) row.*member = column[n];
    };
    for_each_column(pack, source.atoms.columns);
  }
};

}  // namespace a2::md
