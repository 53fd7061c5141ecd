// Checked kernel launches, and the kernel behind `for_each`.
#pragma once

#include "kernels/device/cuda/cuda_device.hpp"
#include "kernels/device/for_each.hpp"

namespace a2 {

struct LaunchShape {
  dim3 blocks;
  dim3 threads;
  int shared_bytes = 0;
};

/// A launch with one thread for each of `count` items.
inline LaunchShape thread_per_item(Index count, int threads = 128) {
  return {dim3(static_cast<unsigned>(ceil_div(count, threads))), threads};
}

__device__ inline Index item_of_thread() { return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x; }

/// A checked launch. An empty grid launches nothing.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream, const Arguments&... arguments) {
  if (shape.blocks.x == 0 || shape.blocks.y == 0) return;
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, stream>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

template <class Functor>
__global__ void run_functor(Index count, Functor functor) {
  if (const Index n = item_of_thread(); n < count) functor(n);
}

template <class Functor>
void for_each_on_gpu(Device& device, Index count, const Functor& functor) {
  launch(run_functor<Functor>, thread_per_item(count), as_cuda(device).stream(), count, functor);
}

}  // namespace a2
