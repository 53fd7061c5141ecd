// Cubic splines on an even grid, for tabulated potentials.
#pragma once

#include "kernels/md/pair/pair_math.hpp"

namespace a2::md {

/// The coefficients of a cubic in the fraction of an interval, from the constant up.
template <class Real>
using Cubic = TableRow<Real, 4>;

template <class V>
struct ValueAndSlope {
  V value;
  V slope;
};

/// A cubic's value at a fraction of its interval, and its slope per interval.
template <class V>
A2_FORMULA ValueAndSlope<V> cubic_at(const std::array<V, 4>& coefficients, V t) {
  auto [a, b, c, d] = coefficients;
  return {((d * t + c) * t + b) * t + a, (V(3) * d * t + V(2) * c) * t + b};
}

/// The cubic with these values, and slopes per interval, at its two ends.
inline Cubic<double> hermite_cubic(ValueAndSlope<double> start, ValueAndSlope<double> end) {
  const double rise = end.value - start.value;
  return {{start.value, start.slope, 3 * rise - 2 * start.slope - end.slope, start.slope + end.slope - 2 * rise}};
}

template <class Real>
Cubic<Real> rounded_to(const Cubic<double>& exact) {
  const auto [a, b, c, d] = exact.numbers;
  return {{static_cast<Real>(a), static_cast<Real>(b), static_cast<Real>(c), static_cast<Real>(d)}};
}

/// Where a point lies on a spline's grid.
template <class V>
struct GridPoint {
  V interval;
  V fraction;
};

/// Several functions on one grid that starts at zero.
template <class Real>
struct Splines {
  const Cubic<Real>* cubics;  ///< The cubics, at `function * intervals + interval`.
  Real intervals;
  Real inverse_spacing;

  /// The grid point of x, or the grid's end if x is beyond that.
  template <class V>
  A2_FORMULA GridPoint<V> locate(V x) const {
    const V in_spacings = smaller(x * inverse_spacing, intervals);
    const V interval = smaller(round_down(in_spacings), intervals - 1);
    return {interval, in_spacings - interval};
  }

  template <class V>
  A2_FORMULA ValueAndSlope<V> operator()(V function, const GridPoint<V>& point) const {
    auto [value, slope] = cubic_at(look_up(cubics, function * intervals + point.interval), point.fraction);
    return {value, slope * inverse_spacing};
  }
};

}  // namespace a2::md
