// The GPU's prefix sums. CUB takes two launches, which cost more than the sums of a short array, so one block does
// those.
#include "kernels/device/scan.hpp"

#include <cub/device/device_scan.cuh>

#include "kernels/device/cuda/combine.cuh"
#include "kernels/device/reduce.hpp"

namespace a2 {
namespace {

constexpr int most_threads = 1024;
constexpr int most_rounds = 8;

/// The consecutive values that a thread moves in one instruction.
template <class T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);
  T values[size];

  /// Values from `count` on read as zero.
  __device__ static Pack load(const T* array, int first, int count) {
    if (first + size <= count) return *reinterpret_cast<const Pack*>(array + first);
    Pack pack;
#pragma unroll
    for (int n = 0; n < size; ++n) pack.values[n] = first + n < count ? array[first + n] : 0;
    return pack;
  }

  __device__ void store(T* array, int first, int count) const {
    if (first + size <= count) {
      *reinterpret_cast<Pack*>(array + first) = *this;
      return;
    }
#pragma unroll
    for (int n = 0; n < size; ++n) {
      if (first + n < count) array[first + n] = values[n];
    }
  }

  /// Turns the counts into offsets, and returns their total.
  __device__ T scan() {
    T total = 0;
#pragma unroll
    for (int n = 0; n < size; ++n) {
      const T count = values[n];
      values[n] = total;
      total += count;
    }
    return total;
  }

  __device__ void add(T offset) {
#pragma unroll
    for (int n = 0; n < size; ++n) values[n] += offset;
  }
};

template <class T>
__device__ T sum_up_to_lane(T value, int lane) {
#pragma unroll
  for (int reach = 1; reach < warp_size; reach *= 2) {
    const T below = __shfl_up_sync(~0U, value, reach);
    if (lane >= reach) value += below;
  }
  return value;
}

/// Each warp holds a run of the array in registers, as `rounds` packs in each lane.
template <class T>
__global__ __launch_bounds__(most_threads) void scan_in_block(const T* counts, T* offsets, int count, int rounds) {
  __shared__ T of_warp[most_threads / warp_size];
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const auto first_in = [&](int round) { return ((warp * rounds + round) * warp_size + lane) * Pack<T>::size; };
  Pack<T> packs[most_rounds];
#pragma unroll
  for (int round = 0; round < most_rounds; ++round) {
    if (round < rounds) packs[round] = Pack<T>::load(counts, first_in(round), count);
  }
  T total = 0;
#pragma unroll
  for (int round = 0; round < most_rounds; ++round) {
    if (round >= rounds) break;
    const T own = packs[round].scan();
    const T with_lanes_below = sum_up_to_lane(own, lane);
    packs[round].add(total + with_lanes_below - own);
    total += __shfl_sync(~0U, with_lanes_below, warp_size - 1);
  }
  if (lane == 0) of_warp[warp] = total;
  __syncthreads();
  const T of_earlier_warps = __shfl_sync(~0U, sum_up_to_lane<T>(lane < warp ? of_warp[lane] : 0, lane), warp_size - 1);
#pragma unroll
  for (int round = 0; round < most_rounds; ++round) {
    if (round >= rounds) break;
    packs[round].add(of_earlier_warps);
    packs[round].store(offsets, first_in(round), count);
  }
}

template <class T>
bool starts_a_pack(const T* values) {
  return reinterpret_cast<std::uintptr_t>(values) % alignof(Pack<T>) == 0;
}

}  // namespace

template <class T>
void scan_on_gpu(Device& device, const T* counts, T* offsets, Index count) {
  if (count == 0) return;
  CudaDevice& gpu = as_cuda(device);
  const auto items = static_cast<int>(count);
  const Index packs = ceil_div(count, Pack<T>::size);
  const auto rounds = static_cast<int>(ceil_div(packs, most_threads));
  if (rounds <= most_rounds && starts_a_pack(counts) && starts_a_pack(offsets)) {
    const dim3 threads(static_cast<unsigned>(round_up(ceil_div(packs, rounds), warp_size)));
    return launch(scan_in_block<T>, {1, threads}, gpu.stream(), counts, offsets, items, rounds);
  }
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, offsets, items, gpu.stream()), "sizing a scan");
  check(cub::DeviceScan::ExclusiveSum(gpu.scratch(bytes), bytes, counts, offsets, items, gpu.stream()), "scanning");
}

template <class T>
void scan_on_gpu(Device& device, T* values, Index count) {
  scan_on_gpu<T>(device, values, values, count);
}

template void scan_on_gpu(Device&, const int*, int*, Index);
template void scan_on_gpu(Device&, const Index*, Index*, Index);
template void scan_on_gpu(Device&, int*, Index);
template void scan_on_gpu(Device&, Index*, Index);

}  // namespace a2
