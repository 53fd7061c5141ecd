#include <gmock/gmock.h>

#include "solver/comm/all_to_all.hpp"
#include "solver/comm/reduction.hpp"
#include "solver/comm/striped_exchange.hpp"
#include "tests/parallel/contexts.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Exchanges = OnDevice;
const Suite exchanges_suite("Exchanges", {.ranks = 5});

/// A value that says where it came from, as far as a `T` can hold that.
template <class T>
T label(Index round, Index from, Index to, Index position) {
  return static_cast<T>(100'000'001 * round + 1'000'003 * from + 10'007 * to + position);
}

/// Each rank sends each rank two messages, round after round without the hosts waiting: a rank that ran ahead would
/// overwrite what another has yet to copy out.
template <class T>
void exchange_all_with_all(comm::ParallelContext& context) {
  constexpr int rounds = 4;
  constexpr Index length = 1500;
  Device& device = context.device();
  const Index count = context.size() * length;
  std::vector<T> outgoing;
  std::vector<T> expected;
  for (Index n = 0; n < rounds * count; ++n) {
    const auto round = static_cast<int>(n / count);
    const auto peer = static_cast<int>(n % count / length);
    outgoing.push_back(label<T>(round, context.rank(), peer, n % length));
    expected.push_back(label<T>(round, peer, context.rank(), n % length));
  }
  const Buffer<T> to_send(device, "all rounds", outgoing);
  const Buffer<T> received(device, "all rounds", rounds * count);
  const Buffer<T> outbox(device, "outbox", count);
  const Buffer<T> inbox(device, "inbox", count, Placement::exchanged);

  comm::Messages messages;
  for (int peer = 0; peer < context.size(); ++peer) {
    for (const Range part : {Range{0, 7}, Range{7, length}}) {
      messages.sends.emplace_back(peer, outbox.span().subspan(peer * length + part.begin, part.size()));
      messages.receives.emplace_back(peer, inbox.span().subspan(peer * length + part.begin, part.size()));
    }
  }
  comm::Exchange exchange(context, messages);
  for (int round = 0; round < rounds; ++round) {
    device.copy(outbox.data(), to_send.data() + round * count, outbox.bytes());
    exchange.run();
    device.copy(received.data() + round * count, inbox.data(), inbox.bytes());
  }
  EXPECT_EQ(download(device, received.data(), received.size()), expected);
}

TEST_F(Exchanges, DeliverEveryValueInOrderRoundAfterRound) {
  for (const ContextShape& shape : context_shapes()) {
    SCOPED_TRACE(shape);
    with_context(shape, [](comm::ParallelContext& context) {
      // The narrow items make messages whose sizes and addresses are no multiple of a wider word.
      exchange_all_with_all<double>(context);
      exchange_all_with_all<std::int32_t>(context);
      exchange_all_with_all<std::uint8_t>(context);
    });
  }
}

/// The sizes change in each round without a wait for the device. In one round, one rank's inbox has to grow.
void exchange_changing_sizes(comm::ParallelContext& context) {
  Device& device = context.device();
  Dice dice(4);
  comm::AllToAll<Index> exchange(context, "items");
  std::vector<Buffer<Index>> to_send;
  std::vector<Buffer<Index>> received;
  std::vector<std::vector<Index>> counts(8);
  std::vector<std::vector<Index>> expected(counts.size());
  for (int round = 0; round < std::ssize(counts); ++round) {
    std::vector<Index> outgoing;
    for (int from = 0; from < context.size(); ++from) {
      for (int to = 0; to < context.size(); ++to) {
        const Index count = round == 4 && from == 0 && to == 1 ? 300'000 : std::max(0, dice.between(-60, 99));
        if (from == context.rank()) counts[round].push_back(count);
        for (Index n = 0; n < count; ++n) {
          if (from == context.rank()) outgoing.push_back(label<Index>(round, from, to, n));
          if (to == context.rank()) expected[round].push_back(label<Index>(round, from, to, n));
        }
      }
    }
    to_send.emplace_back(device, "a round", outgoing);
    received.emplace_back(device, "a round", std::ssize(expected[round]));
  }
  for (std::size_t round = 0; round < counts.size(); ++round) {
    exchange.resize({context, counts[round]});
    if (to_send[round].size() > 0) device.copy(exchange.outbox(), to_send[round].data(), to_send[round].bytes());
    exchange.start();
    exchange.finish();
    if (exchange.received() > 0) device.copy(received[round].data(), exchange.inbox(), received[round].bytes());
  }
  for (std::size_t round = 0; round < counts.size(); ++round)
    EXPECT_TRUE(download(device, received[round].data(), received[round].size()) == expected[round]) << round;
}

TEST_F(Exchanges, AllToAllFollowsChangingSizes) {
  for (const ContextShape& shape : context_shapes()) {
    SCOPED_TRACE(shape);
    with_context(shape, exchange_changing_sizes);
  }
}

/// Sends random messages between random ranks, round after round, and checks what arrives.
void stripe_random_messages(comm::ParallelContext& context, Dice& dice) {
  constexpr int rounds = 3;
  constexpr Index messages_in_all = 12;
  constexpr Index longest = 300;
  constexpr Index count = messages_in_all * longest;
  Device& device = context.device();
  const Buffer<std::int32_t> outbox(device, "outbox", count);
  const Buffer<std::int32_t> inbox(device, "inbox", count, Placement::exchanged);
  comm::Messages messages;
  std::vector<std::int32_t> outgoing(rounds * count);
  std::vector<std::int32_t> expected(rounds * count);
  for (Index first = 0; first < count; first += longest) {
    const int from = dice.between(0, context.size() - 1);
    const int to = dice.between(0, context.size() - 1);
    const Index length = dice.between(0, first < 4 * longest ? 6 : longest);
    if (from == context.rank()) messages.sends.emplace_back(to, outbox.span().subspan(first, length));
    if (to == context.rank()) messages.receives.emplace_back(from, inbox.span().subspan(first, length));
    for (Index round = 0; round < rounds; ++round) {
      for (Index n = first; n < first + length; ++n) {
        if (from == context.rank()) outgoing[round * count + n] = label<std::int32_t>(round, from, to, n);
        if (to == context.rank()) expected[round * count + n] = label<std::int32_t>(round, from, to, n);
      }
    }
  }
  const Buffer<std::int32_t> to_send(device, "all rounds", outgoing);
  const Buffer<std::int32_t> received(device, "all rounds", rounds * count);
  comm::StripedExchange exchange(context, messages);
  for (int round = 0; round < rounds; ++round) {
    device.copy(outbox.data(), to_send.data() + round * count, outbox.bytes());
    exchange.start();
    exchange.finish();
    device.copy(received.data() + round * count, inbox.data(), inbox.bytes());
  }
  EXPECT_EQ(download(device, received.data(), received.size()), expected);
}

TEST_F(Exchanges, StripedMessagesArriveWholeBetweenIslandsOfAnySizes) {
  Dice dice(5);
  std::vector<ContextShape> shapes{{.ranks = 5, .island = 2}, {.ranks = 5, .island = 3}, {.ranks = 3}};
  shapes.push_back({.ranks = 5, .island = 3, .has_nccl = false});
  for (const ContextShape& shape : shapes) {
    SCOPED_TRACE(shape);
    with_context(shape, [dice](comm::ParallelContext& context) mutable {
      for (int trial = 0; trial < 3; ++trial) stripe_random_messages(context, dice);
    });
  }
}

TEST_F(Exchanges, EveryGpuOfAnIslandCarriesItsShareOfAStripedMessage) {
  with_context({.ranks = 5, .island = 3}, [](comm::ParallelContext& context) {
    const Range island = context.topology().island_of(context.rank());
    const int last = context.size() - 1;
    const Buffer<std::byte> outbox(context.device(), "outbox", 9600);
    const Buffer<std::byte> inbox(context.device(), "inbox", outbox.size(), Placement::exchanged);
    const bool is_an_end = context.rank() == 0 || context.rank() == last;
    comm::Messages messages;
    if (is_an_end) messages = {{{last - context.rank(), outbox.span()}}, {{last - context.rank(), inbox.span()}}};
    comm::StripedExchange exchange(context, messages);
    exchange.start();
    exchange.finish();
    context.device().wait();

    // A simulator may make more islands than were asked for, and those between the ends send nothing.
    const Index of_island = island.contains(0) || island.contains(last) ? outbox.size() : 0;
    const Index unstriped = is_an_end ? outbox.size() : 0;
    EXPECT_EQ(context.bytes_sent_off_island(), tests_gpu() ? of_island / island.size() : unstriped);
  });
}

TEST_F(Exchanges, ReductionsCountEachRankOnce) {
  for (const ContextShape& shape : context_shapes()) {
    SCOPED_TRACE(shape);
    with_context(shape, [](comm::ParallelContext& context) {
      const auto reduced = [&](Combine how) {
        const std::vector own{std::ldexp(1.0, context.rank()), 9.0 - context.rank()};
        const Buffer<double> values(context.device(), "values", own);
        comm::Reduction reduction(context, values.span(), how);
        reduction.start();
        reduction.finish();
        return download(context.device(), values.data(), values.size());
      };
      const double n = context.size();
      EXPECT_THAT(reduced(Combine::sum), testing::ElementsAre(std::exp2(n) - 1, 9 * n - n * (n - 1) / 2));
      EXPECT_THAT(reduced(Combine::maximum), testing::ElementsAre(std::exp2(n - 1), 9));
    });
  }
}

// A failing run closes its summary straight after its last sample.
TEST_F(Exchanges, APhaseCanBeTimedWithoutWaitingForIt) {
  with_context({.ranks = 1}, [](comm::ParallelContext& context) {
    const Buffer<double> values(context.device(), "values", 1 << 20);
    PhaseTimer& timer = context.device().phases();
    timer.begin_sample();
    timer.enter("clearing");
    context.device().zero(values.data(), values.bytes());
    timer.end_sample();
    EXPECT_THAT(timer.shares(), testing::ElementsAre(testing::Key("clearing")));
  });
}

}  // namespace
}  // namespace a2::test
