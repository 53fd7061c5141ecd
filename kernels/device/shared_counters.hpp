// Counters that most calls of a functor add to. A GPU's additions to one address take turns.
#pragma once

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
#endif

#include "kernels/device/atomic.hpp"

namespace a2 {

/// As `atomic_add(counters + which, amount)`, but the lanes of a warp that meet at a counter make one addition.
template <class T>
A2_FORMULA T add_to_shared_counter(T* counters, int which, int amount) {
#ifdef __CUDA_ARCH__
  namespace cg = cooperative_groups;
  const auto lanes = cg::labeled_partition(cg::coalesced_threads(), which);
  const int before = cg::exclusive_scan(lanes, amount);
  const unsigned last = lanes.size() - 1;
  const T first = lanes.thread_rank() == last ? atomic_add<T>(counters + which, before + amount) : 0;
  return lanes.shfl(first, last) + before;
#else
  return atomic_add<T>(counters + which, amount);
#endif
}

}  // namespace a2
