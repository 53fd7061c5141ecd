// The ways to move device memory between ranks: NVLink peer-to-peer, NCCL and MPI.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

#include "kernels/device/device.hpp"
#include "solver/comm/communicator.hpp"

namespace a2::comm {

/// An array in device memory, to send to a peer or to receive from it. A receive's must be `Placement::exchanged`.
struct Message {
  template <class T>
  Message(int to_or_from, std::span<T> items) : peer(to_or_from), bytes(std::as_writable_bytes(items)) {}

  int peer;
  std::span<std::byte> bytes;
};

/// A rank's side of an exchange. There are no tags: messages between two ranks pair up in the order that each lists
/// them.
struct Messages {
  std::vector<Message> sends;
  std::vector<Message> receives;

  /// For `rearrange`, by rank: the bytes that come before this rank's message in the array that receives it.
  std::vector<Index> offsets_at_peers{};  // NOLINT(readability-redundant-member-init): so a list may leave it out.

  template <class Keep>
  Messages where(const Keep& keep) const {
    Messages kept{{}, {}, offsets_at_peers};
    std::ranges::copy_if(sends, std::back_inserter(kept.sends), keep);
    std::ranges::copy_if(receives, std::back_inserter(kept.receives), keep);
    return kept;
  }

  Messages not_empty() const {
    return where([](const Message& message) { return !message.bytes.empty(); });
  }

  /// The exchange that takes the same arrays the other way.
  Messages reversed() const { return {.sends = receives, .receives = sends}; }
};

/// The part of an exchange that uses one transport.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Replaces the messages, collectively. When it returns, no rank uses the earlier messages' memory.
  virtual void assign(const Messages& messages) = 0;

  /// Changes the messages' sizes and places, as `Exchange::rearrange` allows.
  virtual void rearrange(const Messages& messages) { assign(messages); }

  /// Offers the rank's messages to itself, ahead of `assign` or `rearrange`. Returns whether the channel will copy
  /// them.
  virtual bool adopt(const Messages& /*to_self*/) { return false; }

  virtual void start() = 0;
  virtual void finish() = 0;
};

class Transport {
 public:
  virtual ~Transport() = default;

  /// Opens a channel, collectively. A channel's destructor is collective too.
  virtual std::unique_ptr<Channel> open() = 0;
};

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks);

// Defined only `with_cuda`.
std::unique_ptr<Transport> make_staged_mpi_transport(const Communicator& ranks, Device& gpu);
std::unique_ptr<Transport> make_peer_transport(const Communicator& ranks, Device& gpu);

// Defined only `with_nccl`.
std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, Device& gpu);
std::string nccl_version();

}  // namespace a2::comm
