// A reduction that finds a field's minimum and maximum.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/flow/grid/slab.hpp"
#include "kernels/flow/statistics/in_fluid.hpp"

namespace a2::flow {

/// How far a field goes below a value, and how far above it. Neither is negative, as `Combine::maximum` requires.
struct Departures {
  double below, above;
};

/// A reduction over the columns of a slab, which gives a field's `Departures` from a value.
template <class Real>
struct DeparturesFrom {
  static constexpr Combine how = Combine::maximum;

  double value;
  Field<Real> field;
  int nx, nz;
  FluidField fluid;  ///< Null without solids.

  A2_FORMULA Departures operator()(Index n) const {
    const int column = static_cast<int>(n);
    Departures farthest{};
    for (int k = 0; k < nz; ++k) {
      if (fluid.values != nullptr && fluid.at(column % nx, column / nx, k).fluid() == 0) continue;
      const double departure = field.at(column % nx, column / nx, k) - value;
      farthest = {combine(how, farthest.below, -departure), combine(how, farthest.above, departure)};
    }
    return farthest;
  }
};

}  // namespace a2::flow
