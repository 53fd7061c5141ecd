// Keeps subnormal numbers out of a CPU's arithmetic. An Intel processor takes over a hundred cycles for each, and they
// fill the cells ahead of a scalar's front, or all of a flow that has decayed.
#pragma once

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "kernels/device/device.hpp"

namespace a2 {

/// While this lives, the calling thread reads and writes subnormal numbers as zero, if the device is an x86 CPU. Other
/// processors take them at full speed.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

#ifdef __x86_64__
  explicit FlushSubnormals(const Device& device) {
    if (!device.is_gpu()) _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  explicit FlushSubnormals(const Device& /*device*/) {}
#endif
};

}  // namespace a2
