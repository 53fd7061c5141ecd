#include "solver/comm/exchange.hpp"

#include <algorithm>
#include <iterator>

namespace a2 {
namespace {

/// The messages that are not empty, and whose peer is `wanted`.
template <class Wanted>
Messages select(const Messages& messages, const Wanted& wanted) {
  const auto keep = [&](const Message& message) { return !message.values.empty() && wanted(message.peer); };
  Messages selected;
  std::ranges::copy_if(messages.sends, std::back_inserter(selected.sends), keep);
  std::ranges::copy_if(messages.receives, std::back_inserter(selected.receives), keep);
  return selected;
}

}  // namespace

Exchange::Exchange(Team& team, const Messages& messages)
    : team_(&team), to_self_(select(messages, [&](int peer) { return peer == team.rank(); })) {
  for (const auto& transport : team.transports()) {
    channels_.push_back(transport.second->open(select(messages, [&](int peer) {
      return peer != team.rank() && team.topology().between(team.rank(), peer) == transport.first;
    })));
  }
  const Range island = team.topology().island_of(team.rank());
  for (const auto& [peer, values] : messages.sends) {
    if (!island.contains(peer)) bytes_off_island_ += static_cast<Index>(values.size_bytes());
  }
}

void Exchange::start() {
  for (const auto& channel : channels_) channel->start();
  for (std::size_t n = 0; n < to_self_.sends.size(); ++n) {
    const std::span<double> values = to_self_.sends[n].values;
    team_->device().copy(to_self_.receives[n].values.data(), values.data(), values.size_bytes());
  }
  team_->bytes_sent_off_island_ += bytes_off_island_;
}

void Exchange::finish() {
  for (const auto& channel : channels_) channel->finish();
}

}  // namespace a2
