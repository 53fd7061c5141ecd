// An exchange whose messages between islands are striped over all the GPUs of both, since the network's sockets carry
// only a fraction of a node's rate for any one GPU.
#pragma once

#include "kernels/device/buffer.hpp"
#include "solver/comm/exchange.hpp"

namespace a2::comm {

/// An `Exchange` for messages that only a few ranks of each island would send over the network. Each is scattered over
/// its sender's island, crosses in stripes, and is gathered in its receiver's. Without NVLink, messages go directly.
///
/// `start` uses `Device::fork`, so it must not be called from forked work.
class StripedExchange {
 public:
  StripedExchange(ParallelContext& context, const Messages& messages);

  /// Adds to a tally the memory of a rank whose island sends and receives this many messages of `bytes` each.
  static void count_memory(MemoryTally& tally, Index island_size, Index messages, Index bytes);

  /// Starts to send the messages, as the work queued so far leaves them.
  void start();

  /// Makes the work queued from here on wait for the messages to arrive.
  void finish();

 private:
  Device& device_;
  bool crosses_by_mpi_;  ///< Whether the host must wait for the network, which it may do only in `finish`.
  Buffer<std::byte> relayed_;
  std::optional<Exchange> direct_;  ///< The messages that are not striped.
  std::optional<Exchange> scatter_, cross_, gather_;
};

/// The bytes of a message that a member of an island carries. Stripes start at multiples of 16, to be copied in words.
Range stripe_of(Index bytes, Range island, Index member);

}  // namespace a2::comm
