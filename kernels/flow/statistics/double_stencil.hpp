// How the statistics read a field: in double precision, whichever the run's is. A variance is the small difference of
// two means, so the products that go into it must not be rounded to single precision.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// A read-only `Stencil` whose values are doubles.
template <class Real>
struct DoubleStencil {
  Field<Real> field;
  Cell cell;

  A2_FORMULA double operator()(int di = 0, int dj = 0, int dk = 0) const { return field.around(cell)(di, dj, dk); }
};

template <class Real>
A2_FORMULA DoubleStencil<Real> in_double(const Field<Real>& field, const Cell& cell) {
  return {field, cell};
}

template <class Real>
A2_FORMULA Triple<DoubleStencil<Real>> in_double(const VectorField<Real>& field, const Cell& cell) {
  return {{field[0], cell}, {field[1], cell}, {field[2], cell}};
}

}  // namespace a2::flow
