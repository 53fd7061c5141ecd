// Atomic operations for functors that run on either processor.
#pragma once

#include "kernels/device/portable.hpp"

namespace a2 {

/// Adds to a counter that other calls of the same functor share, and returns what it held. On a CPU the calls take
/// turns, and `volatile` only keeps the loop from being vectorised.
template <class T>
A2_FORMULA T atomic_add(T* counter, T amount) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(int)) {
    return atomicAdd(counter, amount);
  } else {
    return static_cast<T>(
        atomicAdd(reinterpret_cast<unsigned long long*>(counter), static_cast<unsigned long long>(amount)));
  }
#else
  volatile T* shared = counter;
  const T old = *shared;
  *shared = old + amount;
  return old;
#endif
}

template <class T>
A2_FORMULA T atomic_increment(T* counter) {
  return atomic_add(counter, T{1});
}

/// Stores a value where other calls of the same functor may too, and returns the one that was there.
A2_FORMULA int atomic_exchange(int* place, int value) {
#ifdef __CUDA_ARCH__
  return atomicExch(place, value);
#else
  volatile int* shared = place;
  const int old = *shared;
  *shared = value;
  return old;
#endif
}

}  // namespace a2
