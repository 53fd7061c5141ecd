// What happens to a slab's x faces where they are cuts between blocks: halo columns, and the velocity through the cut
// during a projection.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// A functor for each row of some planes. The block's own Poisson problem takes the velocity through its cuts as given,
/// at the present value, which both sides know. `CutSolver` then finds how that changes.
template <class Real>
struct HoldCuts {
  SlabCells slab;
  Field<Real> u, predicted_u;
  Real* predicted_change;  ///< [plane][row], at the low cut.
  int first_plane;

  A2_FORMULA void operator()(int j, int plane, int /*one*/) const {
    const int k = first_plane + plane;
    if (slab.ends_at_cut) predicted_u.at(slab.nx, j, k) = u.at(slab.nx, j, k);
    if (!slab.begins_at_cut) return;
    predicted_change[Index{k} * slab.ny + j] = predicted_u.at(0, j, k) - u.at(0, j, k);
    predicted_u.at(0, j, k) = u.at(0, j, k);
  }
};

/// A functor for each row of each plane, which puts back the prediction at the low cut.
template <class Real>
struct ReleaseCut {
  Field<Real> predicted_u;
  const Real* predicted_change;
  int ny;

  A2_FORMULA void operator()(int j, int k, int /*one*/) const {
    predicted_u.at(0, j, k) += predicted_change[Index{k} * ny + j];
  }
};

/// One column of some fields, and the message that holds it as [plane from -1][field][row].
template <class Real>
struct PackedColumn {
  Real* const* fields;  ///< Each field's `Field::values`.
  int field_count;
  Strides strides;
  Index displacement;  ///< That of the `Slab`.
  int i;
  Range rows;
  int first_plane;  ///< The first plane that is copied.
  Real* message;

  A2_FORMULA Real& in_field(int row, int field, int plane) const {
    return fields[field][displacement + strides.offset(i, static_cast<int>(rows.begin) + row, first_plane + plane)];
  }
  A2_FORMULA Real& in_message(int row, int field, int plane) const {
    return message[(Index{first_plane + plane + 1} * field_count + field) * rows.size() + row];
  }
};

/// A functor for each row of each field in some planes, which copies a column into its message.
template <class Real>
struct PackColumn {
  PackedColumn<Real> column;

  A2_FORMULA void operator()(int row, int field, int plane) const {
    column.in_message(row, field, plane) = column.in_field(row, field, plane);
  }
};

/// The inverse of `PackColumn`.
template <class Real>
struct UnpackColumn {
  PackedColumn<Real> column;

  A2_FORMULA void operator()(int row, int field, int plane) const {
    column.in_field(row, field, plane) = column.in_message(row, field, plane);
  }
};

}  // namespace a2::flow
