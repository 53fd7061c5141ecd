// Work that a flag on the device can cancel, so that the host may queue it before it knows whether it is wanted.
#pragma once

#include "kernels/device/reduce.hpp"

namespace a2 {

/// A GPU's form of a functor that does nothing while a flag is set. A reduction then gives zeros.
template <class Functor>
struct Unless : Functor {
  const bool* is_cancelled;

  A2_FORMULA ResultOf<Functor> operator()(Index n) const {
    return *is_cancelled ? ResultOf<Functor>() : Functor::operator()(n);
  }
};

/// `for_each`, unless the flag is set when the device comes to it.
template <class Functor>
void for_each_unless(const bool* is_cancelled, Device& device, Index count, const Functor& functor) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return for_each_on_gpu(device, count, Unless<Functor>{functor, is_cancelled});
  }
  if (!*is_cancelled) for_each_on_cpu(count, functor);
}

/// `reduce`, unless the flag is set when the device comes to it. The result is then meaningless.
template <class Functor>
void reduce_unless(const bool* is_cancelled, Device& device, Index count, const Functor& functor,
                   ResultOf<Functor>* result) {
  if constexpr (with_cuda) {
    if (device.is_gpu())
      return reduce_on_gpu(device, count, Unless<Functor>{functor, is_cancelled}, reinterpret_cast<double*>(result));
  }
  if (!*is_cancelled) *result = reduce_on_cpu(count, functor);
}

}  // namespace a2
