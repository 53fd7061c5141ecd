// The kernel behind `reduce`: a grid-stride loop, whose blocks leave partial results.
#pragma once

#include "kernels/device/cuda/combine.cuh"
#include "kernels/device/reduce.hpp"

namespace a2 {

/// Writes this block's column of a table with a row for each value. Every thread of the block must call it.
template <int threads, std::size_t width>
__device__ void leave_partials(Combine how, const std::array<double, width>& values, double* partials) {
  static_assert(width <= threads);
  __shared__ double of_warp[threads / warp_size][width];
  std::array<double, width> in_warp;
#pragma unroll
  for (std::size_t m = 0; m < width; ++m) in_warp[m] = combine_in_warp(how, values[m]);
  if (threadIdx.x % warp_size == 0) {
#pragma unroll
    for (std::size_t m = 0; m < width; ++m) of_warp[threadIdx.x / warp_size][m] = in_warp[m];
  }
  __syncthreads();
  if (threadIdx.x >= width) return;
  double total = of_warp[0][threadIdx.x];
  for (int warp = 1; warp < threads / warp_size; ++warp) total = combine(how, total, of_warp[warp][threadIdx.x]);
  partials[Index{threadIdx.x} * gridDim.x + blockIdx.x] = total;
}

template <class Functor>
inline constexpr int reduction_threads = [] {
  if constexpr (requires { Functor::threads_per_block; }) return Functor::threads_per_block;
  return 256;
}();

template <class Functor, int threads>
__global__ __launch_bounds__(threads, 1) void reduce_functor(Index count, Functor functor, double* partials) {
  DoublesOf<ResultOf<Functor>> total{};
  for (Index n = item_of_thread(); n < count; n += Index{gridDim.x} * threads)
    combine_into(Functor::how, total, functor(n));
  leave_partials<threads>(Functor::how, total, partials);
}

template <class Functor>
void reduce_on_gpu(Device& device, Index count, const Functor& functor, double* result) {
  constexpr int width = std::tuple_size_v<DoublesOf<ResultOf<Functor>>>;
  CudaDevice& gpu = as_cuda(device);
  constexpr int threads = reduction_threads<Functor>;
  const Index blocks = std::min<Index>(ceil_div(count, threads), 8 * gpu.multiprocessors());
  auto* partials = static_cast<double*>(gpu.scratch(blocks * width * sizeof(double)));
  launch(reduce_functor<Functor, threads>, {dim3(blocks), threads}, gpu.stream(), count, functor, partials);
  combine_partials(gpu.stream(), Functor::how, partials, blocks, result, width);
}

}  // namespace a2
