// A sum that many calls of a functor add to, and that repeats bit for bit. A GPU's calls come in any order, so it sums
// in fixed point. A CPU's come in turn.
#pragma once

#include <bit>
#include <cmath>

#include "base/range.hpp"
#include "kernels/device/atomic.hpp"

namespace a2 {

/// It is zero in zeroed memory, and only code on the processor that added to it can read it.
class ExactSum {
 public:
  /// The bound on a sum's magnitude. Its resolution on a GPU is 2^-63 of this.
  static constexpr double most = 0x1p23;

  A2_FORMULA void add(double value) {
#ifdef __CUDA_ARCH__
    atomic_add(&bits_, Index{__double2ll_rn(value * units_per_one)});
#else
    volatile Index& shared = bits_;  // As in `atomic_add`.
    shared = std::bit_cast<Index>(std::bit_cast<double>(Index{shared}) + value);
#endif
  }

  /// Returns the sum, and leaves zero.
  A2_FORMULA double take() {
    const Index bits = bits_;
    bits_ = 0;
#ifdef __CUDA_ARCH__
    return static_cast<double>(bits) / units_per_one;
#else
    return std::bit_cast<double>(bits);
#endif
  }

 private:
  [[maybe_unused]] static constexpr double units_per_one = 0x1p63 / most;

  Index bits_;
};

}  // namespace a2
