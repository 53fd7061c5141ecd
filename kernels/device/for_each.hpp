// Small jobs that need no tuning, written once as a function object and run on either processor.
#pragma once

#include "base/build.hpp"
#include "kernels/device/device.hpp"
#include "kernels/device/portable.hpp"

namespace a2 {

/// Defined in launch.cuh. Each job is instantiated in a .cu file beside its header.
template <class Job>
void for_each_on_gpu(Device& device, Index count, const Job& job);

/// Queues `job(n)` for each n in [0, count), in any order.
template <class Job>
void for_each(Device& device, Index count, const Job& job) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return for_each_on_gpu(device, count, job);
  }
  const Job local = job;  // No store can alias a local copy, so the loop vectorises.
  A2_INDEPENDENT
  for (Index n = 0; n < count; ++n) local(n);
}

}  // namespace a2
