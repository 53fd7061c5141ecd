// Writing to another GPU's memory, and barriers between GPUs. No host takes part, so a graph can hold all of it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/range.hpp"

namespace a2 {

/// One side of a barrier between two GPUs. Each counts its arrivals, in its own memory and in the other's.
struct PeerBarrier {
  std::uint64_t* arrivals;
  std::uint64_t* announce;  ///< In the peer's memory.
  std::uint64_t* listen;    ///< In this GPU's memory, where the peer announces.
};

struct PeerCopy {
  std::byte* to;
  const std::byte* from;
  Index bytes;
};

/// Queues the copies between two barriers. Each holds the stream until every peer has reached its matching one, and
/// what a peer wrote before that is then visible.
void exchange_with_peers(cudaStream_t stream, std::span<const PeerBarrier> barriers, std::span<const PeerCopy> copies,
                         Index longest_bytes);

}  // namespace a2
