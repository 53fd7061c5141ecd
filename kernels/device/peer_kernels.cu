#include "kernels/device/peer_kernels.hpp"

#include <cuda/atomic>

#include "kernels/device/launch.cuh"

namespace a2 {
namespace {

using Counter = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>;

/// One warp, so that waiting takes next to nothing from the work that it overlaps.
__global__ void meet(const PeerMeeting* meetings, int count) {
  for (int n = threadIdx.x; n < count; n += blockDim.x) {
    Counter(*meetings[n].announce).store(++*meetings[n].arrivals, cuda::memory_order_release);
  }
  __syncthreads();  // Announce to all before waiting for any, or a ring of GPUs could wait for each other.
  for (int n = threadIdx.x; n < count; n += blockDim.x) {
    while (Counter(*meetings[n].listen).load(cuda::memory_order_acquire) < *meetings[n].arrivals) {
    }
  }
}

__global__ void push(const PeerCopy* copies) {
  const PeerCopy copy = copies[blockIdx.y];
  const double* __restrict__ from = copy.from;
  double* __restrict__ to = copy.to;
  const Index stride = static_cast<Index>(gridDim.x) * blockDim.x;
#pragma unroll 4
  for (Index n = item_of_thread(); n < copy.count; n += stride) to[n] = __ldg(from + n);
  __threadfence_system();
}

}  // namespace

void meet_peers(cudaStream_t stream, std::span<const PeerMeeting> meetings) {
  launch(meet, {1, 32}, stream, meetings.data(), static_cast<int>(meetings.size()));
}

void copy_to_peers(cudaStream_t stream, std::span<const PeerCopy> copies, Index longest_count) {
  // Enough loads in flight to fill NVLink, on few enough blocks to leave most of the GPU to the interior.
  constexpr int threads = 256;
  constexpr Index most_blocks_per_copy = 32;
  const Index blocks = std::min(ceil_div(longest_count, 4 * threads), most_blocks_per_copy);
  launch(push, {dim3(blocks, copies.size()), threads}, stream, copies.data());
}

}  // namespace a2
