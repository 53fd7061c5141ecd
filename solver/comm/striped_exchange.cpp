#include "solver/comm/striped_exchange.hpp"

namespace a2::comm {
namespace {

Index stripe_width(Index bytes, Index island_size) { return round_up(ceil_div(bytes, island_size), 16); }

/// The room that each member of an island keeps for its stripe of a message.
Index relay_bytes(Index bytes, Index island_size) { return island_size > 1 ? stripe_width(bytes, island_size) : 0; }

std::span<std::byte> part_of(std::span<std::byte> bytes, Range part) {
  return part.empty() ? std::span<std::byte>() : bytes.subspan(part.begin, part.size());
}

/// A message between islands, as seen from one of them.
struct Crossing {
  int near_end, far_end;
  Index bytes;
};

/// The stripes of the messages that leave an island. Reversed, they serve the messages that arrive.
struct Stripes {
  Messages scatter;
  std::vector<Message> crossing;
};

/// Lists a rank's part in its island's `crossings`. `own` holds the messages that it is the near end of, and the
/// stripes that it relays are taken from the front of `room`.
Stripes stripes_of(const ParallelContext& context, const std::vector<Crossing>& crossings, std::vector<Message> own,
                   std::span<std::byte>& room) {
  const int rank = context.rank();
  const Range island = context.topology().island_of(rank);
  Stripes stripes;
  for (const auto& [near_end, far_end, bytes] : crossings) {
    const Range stripe = stripe_of(bytes, island, rank);
    std::span<std::byte> carried;
    if (rank == near_end) {
      const auto message = std::ranges::find(own, far_end, &Message::peer);
      if (message == own.end() || std::ssize(message->bytes) != bytes) throw std::logic_error("a send has no receive");
      for (int member = island.begin; member < island.end; ++member) {
        if (member != rank)
          stripes.scatter.sends.emplace_back(member, part_of(message->bytes, stripe_of(bytes, island, member)));
      }
      carried = part_of(message->bytes, stripe);
      own.erase(message);
    } else {
      carried = room.first(stripe.size());
      room = room.subspan(relay_bytes(bytes, island.size()));
      stripes.scatter.receives.emplace_back(near_end, carried);
    }

    // Between islands of one size, a stripe overlaps only that of the member in the same position.
    const Range far_island = context.topology().island_of(far_end);
    for (int member = far_island.begin; member < far_island.end; ++member) {
      const Range shared = overlap(stripe, stripe_of(bytes, far_island, member));
      stripes.crossing.emplace_back(member, part_of(carried, {shared.begin - stripe.begin, shared.end - stripe.begin}));
    }
  }
  return stripes;
}

}  // namespace

Range stripe_of(Index bytes, Range island, Index member) {
  const Index width = stripe_width(bytes, island.size());
  const Index position = member - island.begin;
  return overlap({position * width, (position + 1) * width}, {0, bytes});
}

StripedExchange::StripedExchange(ParallelContext& context, const Messages& messages)
    : device_(context.device()), crosses_by_mpi_(context.transports().contains(TransportKind::mpi)) {
  const Topology& topology = context.topology();
  const Range island = topology.island_of(context.rank());
  const Messages remote =
      messages.not_empty().where([&](const Message& message) { return !island.contains(message.peer); });

  // Every rank learns of all the messages between islands, in one order, which is then that of their stripes.
  std::vector<Crossing> sent;
  sent.reserve(remote.sends.size());
  for (const auto& [peer, bytes] : remote.sends) sent.push_back({context.rank(), peer, std::ssize(bytes)});
  const std::vector<Crossing> crossings = context.ranks().all_gather_v<Crossing>(sent);
  const bool has_nvlink =
      std::ssize(topology.islands()) < context.size() && topology.transports().front() != TransportKind::mpi;
  if (crossings.empty() || !has_nvlink) {
    direct_.emplace(context, messages);
    return;
  }
  direct_.emplace(context, messages.where([&](const Message& message) { return island.contains(message.peer); }));

  std::vector<Crossing> leaving, arriving;
  Index relayed = 0;
  for (const auto& [from, to, bytes] : crossings) {
    if (island.contains(from)) leaving.push_back({from, to, bytes});
    if (island.contains(to)) arriving.push_back({to, from, bytes});
    if (island.contains(from) || island.contains(to)) relayed += relay_bytes(bytes, island.size());
  }

  relayed_ = Buffer<std::byte>(device_, "relayed messages", relayed, Placement::exchanged);
  std::span<std::byte> room = relayed_.span();
  const Stripes out = stripes_of(context, leaving, remote.sends, room);
  const Stripes in = stripes_of(context, arriving, remote.receives, room);
  scatter_.emplace(context, out.scatter.not_empty());
  cross_.emplace(context, Messages{.sends = out.crossing, .receives = in.crossing}.not_empty());
  gather_.emplace(context, in.scatter.reversed().not_empty());
}

void StripedExchange::count_memory(MemoryTally& tally, Index island_size, Index messages, Index bytes) {
  if (!tally.is_gpu()) return;
  const Buffer<std::byte> relayed(tally, "relayed messages", messages * relay_bytes(bytes, island_size),
                                  Placement::exchanged);
}

void StripedExchange::start() {
  if (!cross_) return direct_->start();
  device_.fork([this] {
    scatter_->run();
    cross_->start();
    direct_->run();  // NVLink is idle while the stripes cross.
    if (crosses_by_mpi_) return;
    cross_->finish();
    gather_->run();
  });
}

void StripedExchange::finish() {
  if (!cross_) return direct_->finish();
  device_.join();
  if (!crosses_by_mpi_) return;
  cross_->finish();
  gather_->run();
}

}  // namespace a2::comm
