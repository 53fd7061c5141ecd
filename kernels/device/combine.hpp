// Reductions. They always combine in a fixed order, so that a run repeats bit for bit.
#pragma once

#include <cstdint>

#include "kernels/device/portable.hpp"

namespace a2 {

/// `maximum` is for values that are neither negative nor NaN, so zero starts both kinds.
enum class Combine : std::uint8_t { sum, maximum };

A2_FORMULA double combine(Combine how, double a, double b) {
  if (how == Combine::sum) return a + b;
  return a > b ? a : b;
}

/// A job for each column of a row-major table.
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
