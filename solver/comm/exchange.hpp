// Point-to-point exchanges between devices, such as of halos, split into `start` and `finish` so that work can overlap
// them.
#pragma once

#include "solver/comm/parallel_context.hpp"

namespace a2::comm {

/// A set of messages between the ranks' devices, each by its pair's transport.
///
/// Everything is collective, and all ranks start and finish their exchanges in one order. Between `start` and
/// `finish` the device may work on anything but the messages' memory, which must outlive the exchange.
class Exchange {
 public:
  Exchange(ParallelContext& context, const Messages& messages);

  /// Replaces the messages. It takes a collective call on the hosts, so it is not for every step.
  void assign(const Messages& messages);

  /// Replaces the messages by others with the same peers, in the same order, that arrive in the same arrays. GPUs keep
  /// those arrays mapped, so no rank waits for another. Here and in `assign`, they need `Messages::offsets_at_peers`.
  void rearrange(const Messages& messages);

  /// Starts to send the messages, as the work queued so far leaves them.
  void start();

  /// Makes the work queued from here on wait for the messages to arrive.
  void finish();

  void run() {
    start();
    finish();
  }

 private:
  void hand_to_channels(const Messages& messages, void (Channel::*take)(const Messages&));

  ParallelContext* context_;
  Messages to_self_;
  std::vector<std::pair<TransportKind, std::unique_ptr<Channel>>> channels_;
  Index bytes_off_island_ = 0;
};

}  // namespace a2::comm
