// The functions that a pair evaluator may call, for single numbers. device/lanes.hpp has the same for a CPU's vectors,
// so an evaluator that is a template on its number type V serves both processors.
#pragma once

#include <array>
#include <cmath>
#include <concepts>

#include "kernels/device/portable.hpp"

namespace a2::md {

/// A row of a table of coefficients, aligned so that a GPU loads 16 bytes at once. Its width is a power of two, from 4.
template <class Real, std::size_t width>
struct alignas(16) TableRow {
  std::array<Real, width> numbers;
};

/// A row of a table. The index is a whole number in floating point, as it is in a vector's lanes.
template <class Real, std::size_t width>
A2_FORMULA std::array<Real, width> look_up(const TableRow<Real, width>* table, Real index) {
  const TableRow<Real, width> row = table[static_cast<int>(index)];
  return row.numbers;
}

/// The most atom types for which a CPU holds a number for each in its registers.
inline constexpr int few_types = 16;

template <class Real>
using ByFewTypes = std::array<Real, few_types>;

template <class Real>
A2_FORMULA Real look_up(const ByFewTypes<Real>& values, Real type) {
  return values[static_cast<int>(type)];
}

/// The choice between two values that a formula makes in place of a branch.
template <std::floating_point Real>
A2_FORMULA Real either(bool is_first, Real first, Real second) {
  return is_first ? first : second;
}

A2_FORMULA double inverse_square_root(double x) { return 1 / std::sqrt(x); }
A2_FORMULA double reciprocal(double x) { return 1 / x; }
A2_FORMULA double square_root(double x) { return std::sqrt(x); }
A2_FORMULA double exponential(double x) { return std::exp(x); }
A2_FORMULA double logarithm(double x) { return std::log(x); }
A2_FORMULA double round_down(double x) { return std::floor(x); }
A2_FORMULA double smaller(double a, double b) { return a < b ? a : b; }
A2_FORMULA float square_root(float x) { return std::sqrt(x); }
A2_FORMULA float exponential(float x) { return std::exp(x); }
A2_FORMULA float logarithm(float x) { return std::log(x); }
A2_FORMULA float round_down(float x) { return std::floor(x); }

A2_FORMULA float smaller(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return a < b ? a : b;
#endif
}

A2_FORMULA float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float inverse;  // Good to one unit in the last place, in one instruction.
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  return inverse;
#else
  return 1 / x;
#endif
}

A2_FORMULA float inverse_square_root(float x) {
#ifdef __CUDA_ARCH__
  return rsqrtf(x);  // Good to two units in the last place.
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace a2::md
