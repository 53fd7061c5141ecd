// Reductions. They always combine in a fixed order, so that a run repeats bit for bit.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/device/portable.hpp"

namespace a2 {

/// How a reduction combines two values. `maximum` is for values that are neither negative nor NaN, so zero starts both
/// kinds.
enum class Combine : std::uint8_t { sum, maximum };

A2_FORMULA double combine(Combine how, double a, double b) {
  if (how == Combine::sum) return a + b;
  return a > b ? a : b;
}

/// What a reduction can combine, member by member: a double, or a struct or array that holds nothing but doubles.
template <class T>
concept Reducible = std::is_trivially_copyable_v<T> && alignof(T) == alignof(double);

template <Reducible T>
using DoublesOf = std::array<double, sizeof(T) / sizeof(double)>;

template <Reducible T>
A2_FORMULA DoublesOf<T> as_doubles(const T& members) {
  if constexpr (std::is_same_v<T, DoublesOf<T>>) {
    return members;
  } else {
    return std::bit_cast<DoublesOf<T>>(members);
  }
}

template <Reducible T>
A2_FORMULA void combine_into(Combine how, DoublesOf<T>& total, const T& part) {
  DoublesOf<T> values = as_doubles(part);
  for (std::size_t m = 0; m < values.size(); ++m) total[m] = combine(how, total[m], values[m]);
}

/// Turns NaN into the largest number, so that no maximum can drop it.
template <class Real>
A2_FORMULA Real never_dropped(Real value) {
  constexpr Real largest = std::numeric_limits<Real>::max();
  return value < largest ? value : largest;
}

/// Combines each column of a row-major table.
struct CombineRows {
  Combine how;
  const double* table;
  Index rows;
  Index columns;
  double* result;

  A2_FORMULA void operator()(Index column) const {
    double total = 0;
    for (Index row = 0; row < rows; ++row) total = combine(how, total, table[row * columns + column]);
    result[column] = total;
  }
};

}  // namespace a2
