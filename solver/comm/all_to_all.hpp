// An all-to-all exchange of typed items between devices, as for migrating atoms and their ghosts.
#pragma once

#include <numeric>
#include <utility>

#include "kernels/device/buffer.hpp"
#include "solver/comm/exchange.hpp"

namespace a2::comm {

/// The sizes of an all-to-all exchange, as the ranks have agreed on them: numbers of items, by rank.
struct Traffic {
  Traffic() = default;

  /// Tells the ranks how many items this one will send to each, in one collective call.
  Traffic(const ParallelContext& context, std::vector<Index> to_each_rank);

  Index total_sent() const { return std::reduce(sent.begin(), sent.end()); }
  Index total_received() const { return std::reduce(received.begin(), received.end()); }

  std::vector<Index> sent;
  std::vector<Index> received;

  // Only GPUs that write into each other's inboxes need these. Otherwise they are empty.
  std::vector<Index> first_in_inbox;  ///< Where this rank's items begin in each rank's inbox.
  std::vector<Index> inbox_items;     ///< All the items that each rank receives.
};

inline Traffic::Traffic(const ParallelContext& context, std::vector<Index> to_each_rank)
    : sent(std::move(to_each_rank)) {
  const int ranks = context.size();
  if (!context.transports().contains(TransportKind::peer)) {
    received = ranks > 1 ? context.ranks().all_to_all(sent) : sent;
    return;
  }
  const std::vector<Index> all = context.ranks().all_gather_rows<Index>(sent);
  inbox_items.resize(ranks);
  for (int from = 0; from < ranks; ++from) {
    const Index* const row = all.data() + Index{from} * ranks;
    if (from == context.rank()) first_in_inbox = inbox_items;
    received.push_back(row[context.rank()]);
    for (int to = 0; to < ranks; ++to) inbox_items[to] += row[to];
  }
}

/// An exchange whose sizes change from time to time. Each box holds its messages one after another, by rank.
template <class T>
class AllToAll {
 public:
  AllToAll(ParallelContext& context, std::string name)
      : context_(context), name_(std::move(name)), inbox_sizes_(context.size()), exchange_(context, {}) {}

  /// Sets the sizes of the messages, collectively. The boxes lose their contents. Unless some rank's inbox has to be
  /// replaced, which each can tell from the traffic, this takes no word with the others and no wait for the device.
  void resize(const Traffic& traffic) {
    const Placement placement = inbox_placement(context_.size());
    bool any_inbox_moves = false;
    for (std::size_t rank = 0; rank < traffic.inbox_items.size(); ++rank) {
      const Index size = size_for(traffic.inbox_items[rank], inbox_sizes_[rank], context_.device(), placement);
      any_inbox_moves = std::exchange(inbox_sizes_[rank], size) != size || any_inbox_moves;
    }
    received_ = traffic.total_received();
    make_room(outbox_, traffic.total_sent(), Placement::device);
    const Buffer<T> outgrown = make_room(inbox_, received_, placement);  // Peers map it until `assign`.

    Messages messages{messages_in(outbox_, traffic.sent), messages_in(inbox_, traffic.received)};
    for (const Index first : traffic.first_in_inbox) messages.offsets_at_peers.push_back(first * Index{sizeof(T)});
    any_inbox_moves ? exchange_.assign(messages) : exchange_.rearrange(messages);
  }

  /// Adds to a tally the two boxes of a rank that sends and receives this many items in all.
  static void count_boxes(MemoryTally& tally, int ranks, Index items) {
    for (const Placement placement : {Placement::device, inbox_placement(ranks)})
      tally.allocate("a box of messages", size_for(items, 0, tally, placement), sizeof(T), placement);
  }

  T* outbox() const { return outbox_.data(); }
  const T* inbox() const { return inbox_.data(); }
  Index received() const { return received_; }

  void start() { exchange_.start(); }
  void finish() { exchange_.finish(); }

 private:
  static constexpr Index least_spare = 1024;

  /// The size of a box for so many items, which is its present one if that will do.
  static Index size_for(Index items, Index present, const Allocator& allocator, Placement placement) {
    const Index needed = items + 1;  // One spare item gives even an empty last message an address.
    const Index in_a_block = placement == Placement::exchanged && allocator.is_gpu() ? gpu_block_bytes / sizeof(T) : 0;
    if (needed <= present && present <= std::max(4 * needed + least_spare, in_a_block)) return present;
    return std::max(needed + needed / 4 + least_spare, in_a_block);
  }

  /// Resizes a box if need be, and returns the buffer that it replaced.
  Buffer<T> make_room(Buffer<T>& box, Index items, Placement placement) {
    const Index size = size_for(items, box.size(), context_.device(), placement);
    if (size == box.size()) return {};
    return std::exchange(box, Buffer<T>(context_.device(), name_, size, placement));
  }

  /// A lone rank's inbox is not exchanged, which spares a block.
  static Placement inbox_placement(int ranks) { return ranks > 1 ? Placement::exchanged : Placement::device; }

  static std::vector<Message> messages_in(const Buffer<T>& box, const std::vector<Index>& counts) {
    std::vector<Message> messages;
    Index first = 0;
    for (int peer = 0; peer < std::ssize(counts); first += counts[peer++])
      messages.emplace_back(peer, box.span().subspan(first, counts[peer]));
    return messages;
  }

  ParallelContext& context_;
  std::string name_;
  Buffer<T> outbox_;
  Buffer<T> inbox_;
  Index received_ = 0;
  std::vector<Index> inbox_sizes_;  ///< The size of each rank's inbox, where GPUs map those.
  Exchange exchange_;
};

}  // namespace a2::comm
