// Prefix sums on either processor that leave their counts as they are.
#pragma once

#include <numeric>

#include "base/build.hpp"
#include "kernels/device/device.hpp"

namespace a2 {

/// The GPU's side of `exclusive_scan`, defined in cuda/scan.cu.
template <class T>
void scan_on_gpu(Device& device, const T* counts, T* offsets, Index count);

/// Queues the sum of the counts before each one.
template <class T>
void exclusive_scan(Device& device, const T* counts, T* offsets, Index count) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return scan_on_gpu(device, counts, offsets, count);
  }
  std::exclusive_scan(counts, counts + count, offsets, T{0});
}

}  // namespace a2
