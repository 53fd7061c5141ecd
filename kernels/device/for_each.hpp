// Parallel loops on either processor, for work that needs no tuning and is written once as a functor.
#pragma once

#include <array>

#include "base/build.hpp"
#include "kernels/device/device.hpp"
#include "kernels/device/portable.hpp"

namespace a2 {

/// The GPU's side of `for_each`, defined in cuda/launch.cuh. A .cu file instantiates it for each functor.
template <class Functor>
void for_each_on_gpu(Device& device, Index count, const Functor& functor);

template <class Functor>
void for_each_on_cpu(Index count, const Functor& functor) {
  const Functor local = functor;  // No store can alias a local copy, so the loop vectorises.
  A2_INDEPENDENT
  for (Index n = 0; n < count; ++n) local(n);
}

/// Queues `functor(n)` for each n in [0, count), in any order.
template <class Functor>
void for_each(Device& device, Index count, const Functor& functor) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return for_each_on_gpu(device, count, functor);
  }
  for_each_on_cpu(count, functor);
}

/// Adapts a functor of three indices to the one index of a GPU's `for_each`.
template <class Functor>
struct InBox {
  Functor functor;
  int first_size, second_size;

  A2_FORMULA void operator()(Index n) const {
    const Index row = n / first_size;
    functor(static_cast<int>(n % first_size), static_cast<int>(row % second_size), static_cast<int>(row / second_size));
  }
};

/// Queues `functor(a, b, c)` for each point of a box with these sizes, in any order. `a` varies fastest.
template <class Functor>
void for_each_in(Device& device, std::array<int, 3> sizes, const Functor& functor) {
  if constexpr (with_cuda) {
    const Index count = Index{sizes[0]} * sizes[1] * sizes[2];
    if (device.is_gpu()) return for_each_on_gpu(device, count, InBox<Functor>{functor, sizes[0], sizes[1]});
  }
  const Functor local = functor;
  const int row = sizes[0];
  for (int c = 0; c < sizes[2]; ++c) {
    for (int b = 0; b < sizes[1]; ++b) {
      A2_INDEPENDENT
      for (int a = 0; a < row; ++a) local(a, b, c);
    }
  }
}

}  // namespace a2
