#include "solver/comm/exchange.hpp"

namespace a2::comm {

Exchange::Exchange(ParallelContext& context, const Messages& messages) : context_(&context) {
  for (const auto& [kind, transport] : context.transports()) channels_.emplace_back(kind, transport->open());
  assign(messages);
}

void Exchange::assign(const Messages& messages) { hand_to_channels(messages, &Channel::assign); }
void Exchange::rearrange(const Messages& messages) { hand_to_channels(messages, &Channel::rearrange); }

void Exchange::hand_to_channels(const Messages& messages, void (Channel::*take)(const Messages&)) {
  const int rank = context_->rank();
  const Topology& topology = context_->topology();
  to_self_ = messages.not_empty().where([&](const Message& message) { return message.peer == rank; });
  for (const auto& channel : channels_) {
    if (channel.second->adopt(to_self_)) to_self_ = {};
    (*channel.second.*take)(messages.where([&](const Message& message) {
      return message.peer != rank && topology.between(rank, message.peer) == channel.first;
    }));
  }
  bytes_off_island_ = 0;
  for (const auto& [peer, bytes] : messages.sends) {
    if (!topology.island_of(rank).contains(peer)) bytes_off_island_ += static_cast<Index>(bytes.size());
  }
}

void Exchange::start() {
  for (const auto& [kind, channel] : channels_) channel->start();
  for (std::size_t n = 0; n < to_self_.sends.size(); ++n) {
    const std::span<std::byte> bytes = to_self_.sends[n].bytes;
    context_->device().copy(to_self_.receives[n].bytes.data(), bytes.data(), bytes.size());
  }
  context_->bytes_sent_off_island_ += bytes_off_island_;
}

void Exchange::finish() {
  for (const auto& [kind, channel] : channels_) channel->finish();
}

}  // namespace a2::comm
