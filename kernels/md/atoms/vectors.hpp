// The arithmetic of three-vectors, real and integer, and of symmetric tensors.
#pragma once

#include <cmath>

#include "base/xyz.hpp"
#include "kernels/device/portable.hpp"

namespace a2::md {

A2_FORMULA Xyz operator+(const Xyz& a, const Xyz& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
A2_FORMULA Xyz operator-(const Xyz& a, const Xyz& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
A2_FORMULA Xyz operator*(double factor, const Xyz& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }

A2_FORMULA double dot(const Xyz& a, const Xyz& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
A2_FORMULA double norm(const Xyz& a) { return std::sqrt(dot(a, a)); }

A2_FORMULA Xyz cross(const Xyz& a, const Xyz& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A choice among x, y and z.
using Axes = std::array<bool, 3>;
inline constexpr Axes all_axes{true, true, true};

using Int3 = std::array<int, 3>;

A2_FORMULA Int3 operator+(const Int3& a, const Int3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
A2_FORMULA Int3 operator-(const Int3& a, const Int3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

A2_FORMULA Xyz as_real(const Int3& a) {
  return {static_cast<double>(a[0]), static_cast<double>(a[1]), static_cast<double>(a[2])};
}

A2_FORMULA int floor_to_int(double value) { return static_cast<int>(std::floor(value)); }

/// The nearest of 0, ..., count - 1.
A2_FORMULA int clamp_to(int value, int count) {
  if (value < 0) return 0;
  return value < count ? value : count - 1;
}

/// A symmetric tensor, in the order xx, yy, zz, xy, xz, yz.
template <class T>
using Tensor = std::array<T, 6>;

template <class T>
A2_FORMULA Tensor<T> outer_product(T weight, T x, T y, T z) {
  return {weight * x * x, weight * y * y, weight * z * z, weight * x * y, weight * x * z, weight * y * z};
}

/// Adds the upper triangle of the outer product a b to a `Tensor`.
A2_FORMULA void add_outer_product(double* tensor, const Xyz& a, const Xyz& b) {
  const Tensor<double> part{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[0] * b[1], a[0] * b[2], a[1] * b[2]};
  for (int component = 0; component < 6; ++component) tensor[component] += part[component];
}

}  // namespace a2::md
