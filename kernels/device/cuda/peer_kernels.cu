#include "kernels/device/cuda/peer_kernels.hpp"

#include <cuda/atomic>

#include "kernels/device/cuda/launch.cuh"

namespace a2 {
namespace {

using Counter = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>;

__device__ void pass_barrier(const PeerBarrier* barriers, int count) {
  for (int n = threadIdx.x; n < count; n += blockDim.x) {
    Counter(*barriers[n].announce).store(++*barriers[n].arrivals, cuda::memory_order_release);
  }
  __syncthreads();  // Announce to all before waiting for any, or a ring of GPUs could wait for each other.
  for (int n = threadIdx.x; n < count; n += blockDim.x) {
    const Counter announced(*barriers[n].listen);
    const std::uint64_t arrivals = *barriers[n].arrivals;
    // An acquiring load empties the multiprocessor's L1, which that work is using, so only the last load acquires.
    while (announced.load(cuda::memory_order_relaxed) < arrivals) {
    }
    announced.load(cuda::memory_order_acquire);
  }
}

/// The barrier runs in one warp, so that waiting takes next to nothing from the work that it overlaps.
__global__ void await_peers(const PeerBarrier* barriers, int count) { pass_barrier(barriers, count); }

constexpr int push_threads = 256;
constexpr int loads_in_flight = 8;

/// A thread issues all the loads of a batch before its first store, which the compiler would not move them past.
template <class Word>
__device__ void push_words(const PeerCopy& copy) {
  constexpr int batch = loads_in_flight * push_threads;
  const auto* const from = reinterpret_cast<const Word*>(copy.from);
  auto* const to = reinterpret_cast<Word*>(copy.to);
  const Index count = copy.bytes / Index{sizeof(Word)};
  for (Index first = Index{blockIdx.x} * batch + threadIdx.x; first < count; first += Index{gridDim.x} * batch) {
    Word words[loads_in_flight];
#pragma unroll
    for (int n = 0; n < loads_in_flight; ++n) {
      if (const Index at = first + n * push_threads; at < count) words[n] = __ldg(from + at);
    }
#pragma unroll
    for (int n = 0; n < loads_in_flight; ++n) {
      if (const Index at = first + n * push_threads; at < count) to[at] = words[n];
    }
  }
}

/// A number that is a multiple of a word's size if the message's addresses and size all are.
__device__ std::uintptr_t alignment_of(const PeerCopy& copy) {
  return reinterpret_cast<std::uintptr_t>(copy.to) | reinterpret_cast<std::uintptr_t>(copy.from) | copy.bytes;
}

/// Copies each message in the widest words that its addresses and size allow.
__global__ __launch_bounds__(push_threads) void push(const PeerCopy* copies) {
  const PeerCopy copy = copies[blockIdx.y];
  const std::uintptr_t bits = alignment_of(copy);
  if (bits % sizeof(std::uint64_t) == 0) {
    push_words<std::uint64_t>(copy);
  } else if (bits % sizeof(std::uint32_t) == 0) {
    push_words<std::uint32_t>(copy);
  } else {
    push_words<std::uint8_t>(copy);
  }
  __threadfence_system();
}

constexpr int most_small_bytes = 1024;
constexpr int threads_for_small_copy = 32;

/// A whole exchange of small messages, such as a reduction's, in one block. The second barrier's releases follow the
/// block's own, so they publish every thread's writes.
__global__ __launch_bounds__(push_threads) void push_between_barriers(const PeerBarrier* barriers, int barrier_count,
                                                                      const PeerCopy* copies, int copy_count) {
  pass_barrier(barriers, barrier_count);
  __syncthreads();
  for (int n = threadIdx.x / threads_for_small_copy; n < copy_count; n += push_threads / threads_for_small_copy) {
    const PeerCopy copy = copies[n];
    const auto in_words = [&]<class Word>(Word /*tag*/) {
      for (int at = threadIdx.x % threads_for_small_copy; at < copy.bytes / Index{sizeof(Word)};
           at += threads_for_small_copy)
        reinterpret_cast<Word*>(copy.to)[at] = reinterpret_cast<const Word*>(copy.from)[at];
    };
    alignment_of(copy) % sizeof(std::uint64_t) == 0 ? in_words(std::uint64_t{}) : in_words(std::uint8_t{});
  }
  __syncthreads();
  pass_barrier(barriers, barrier_count);
}

}  // namespace

void exchange_with_peers(cudaStream_t stream, std::span<const PeerBarrier> barriers, std::span<const PeerCopy> copies,
                         Index longest_bytes) {
  const auto barrier_count = static_cast<int>(barriers.size());
  if (longest_bytes <= most_small_bytes) {
    return launch(push_between_barriers, {1, push_threads}, stream, barriers.data(), barrier_count, copies.data(),
                  static_cast<int>(copies.size()));
  }
  // Enough loads in flight to fill NVLink, on few enough blocks to leave most of the GPU to the interior.
  constexpr Index most_blocks_per_copy = 32;
  constexpr Index bytes_per_block = Index{sizeof(std::uint64_t)} * loads_in_flight * push_threads;
  const Index blocks = std::min(ceil_div(longest_bytes, bytes_per_block), most_blocks_per_copy);
  const LaunchShape barrier{barriers.empty() ? 0U : 1U, 32};
  launch(await_peers, barrier, stream, barriers.data(), barrier_count);
  launch(push, {dim3(blocks, copies.size()), push_threads}, stream, copies.data());
  launch(await_peers, barrier, stream, barriers.data(), barrier_count);
}

}  // namespace a2
