// The per-atom data that stay with an atom when it is sorted, or migrates to another rank.
//
// To add a column, give it a member in `Columns` and a line in `for_each_column`. Allocation, loading, sorting and
// migration follow from those.
// solver/md/output/stored_atoms.cpp gives a column its first values, and puts it in checkpoints.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/groups.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// Which atom this is, and in which periodic image.
struct Identity {
  Index index;                   ///< The atom's place among all atoms, by rising id.
  unsigned type : 8;             ///< The atom's type, counted from 0.
  unsigned template_index : 24;  ///< Its topology template, which gives its charge and bonded terms.
  Int3 image;                    ///< Its image flags: the box lengths by which it has been wrapped.
};

/// One `Of<T>` for each column of type T: a value, a pointer to an array, or the owner of an array.
template <template <class> class Of>
struct Columns {
  Of<Xyz> position;
  Of<Xyz> velocity;
  Of<Identity> identity;
  Of<Xyz> origin;        ///< The fractional position that mean squared displacements start from. Kept only for those.
  Of<Xyz> anchor;        ///< Where a tether holds it, from the centre of the first box. Kept only with groups.
  Of<GroupBits> groups;  ///< Kept only if the case has any.
};

template <class T>
using ValueOf = T;
template <class T>
using ArrayOf = T*;

/// All the columns of one atom, which is the form in which it travels between ranks.
using AtomRow = Columns<ValueOf>;

/// The arrays of a rank's atoms. One that the case does not keep is null.
using ColumnArrays = Columns<ArrayOf>;

/// Calls `visit(member, column...)` for each column, with its member of `AtomRow` and its part of each of `sets`.
template <class Visit, class... Sets>
A2_FORMULA void for_each_column(const Visit& visit, Sets&... sets) {
  visit(&AtomRow::position, sets.position...);
  visit(&AtomRow::velocity, sets.velocity...);
  visit(&AtomRow::identity, sets.identity...);
  visit(&AtomRow::origin, sets.origin...);
  visit(&AtomRow::anchor, sets.anchor...);
  visit(&AtomRow::groups, sets.groups...);
}

}  // namespace a2::md
