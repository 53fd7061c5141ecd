// An axis that is cut into intervals of unequal lengths, as by uneven bricks or bins.
#pragma once

#include "kernels/device/portable.hpp"

namespace a2::md {

/// The interval that holds x, of `count` whose edges rise. The first and the last reach outwards for ever.
A2_FORMULA int interval_of(double x, const double* edges, int count) {
  int first = 0;
  for (int left = count; left > 1; left -= left / 2) first += edges[first + left / 2] <= x ? left / 2 : 0;
  return first;
}

}  // namespace a2::md
