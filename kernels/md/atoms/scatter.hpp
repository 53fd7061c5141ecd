// A hash of integers, for hash tables and samples.
#pragma once

#include <cstdint>

#include "kernels/device/portable.hpp"

namespace a2::md {

/// Scatters consecutive numbers over 0, ..., count - 1, with the multipliers of SplitMix64.
A2_FORMULA Index scatter(std::uint64_t number, Index count) {
  number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9;
  number = (number ^ (number >> 27)) * 0x94d049bb133111eb;
  return static_cast<Index>((number >> 32) * static_cast<std::uint64_t>(count) >> 32);
}

}  // namespace a2::md
