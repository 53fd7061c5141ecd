// Any ranks, on either processor, give the answer of one CPU rank.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Agreement = OnDevice;
const Suite agreement_suite("Agreement", {.ranks = 5});

constexpr std::string_view channel = R"(
domain = { size = [6, 3, 2], cells = [13, 7, 17], stretch = 1.2 }
boundary = { z = "wall", z_high = { velocity = [0.3, -0.2, 0] } }
flow = { viscosity = 0.002, bulk_velocity = 1, frame_velocity = 0.7 }
initial = { preset = "turbulent-channel" }
)";

constexpr std::string_view box = R"toml(
domain = { size = ["2*pi", "2*pi", "2*pi"], cells = [11, 6, 19], stretch = 0.7 }
flow = { viscosity = 0.01, body_force = [0.1, -0.05, 0.2] }
initial = { u = "sin(y + z) + cos(2*x - z)", v = "cos(x) * sin(2*z + y) + 0.2", w = "sin(x + y) * cos(z) - 0.3" }
)toml";

void expect_agreement(std::string_view text, const std::string& cells, const std::vector<ContextShape>& shapes,
                      const std::string& gpu_solver = "cuFFT, Thomas") {
  std::vector<double> velocity;
  std::vector<double> pressure;
  const auto after_twenty_steps = [&](const ContextShape& shape, const std::function<void(Simulation&)>& look) {
    SCOPED_TRACE(cells + " on " + testing::PrintToString(shape));
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, text, {"domain.cells=" + cells});
      flow.take_steps(20);
      EXPECT_THAT(flow.solver().pressure_solver(), testing::HasSubstr(shape.on_gpu ? gpu_solver : "FFTW"));
      // Round-off in speeds near 1, over the thinnest cell.
      EXPECT_LT(flow.profiles().max_divergence(), 2e-14 / std::min(flow.grid().z.narrowest(), 0.1));
      look(flow);
    });
  };
  after_twenty_steps({.on_gpu = false}, [&](Simulation& flow) {
    velocity = flow.velocity();
    pressure = flow.array("p");
  });
  double worst = 0;
  for (const ContextShape& shape : shapes) {
    after_twenty_steps(shape, [&](Simulation& flow) {
      const double difference =
          std::max(largest_difference(flow.velocity(), velocity), largest_difference(flow.array("p"), pressure));
      if (velocity.empty()) return;  // Only the first rank has the reference.
      EXPECT_LT(difference, 1e-11);
      worst = std::max(worst, difference);
    });
  }
  if (!velocity.empty()) fmt::print("{}: largest difference {:.1e}\n", cells, worst);
}

TEST_F(Agreement, ChannelOfPrimeSizes) { expect_agreement(channel, "[13, 7, 17]", context_shapes()); }
TEST_F(Agreement, PeriodicBox) { expect_agreement(box, "[11, 6, 19]", context_shapes()); }

// On a GPU, these sizes give ragged tiles, a tile that laps the plane, slabs of three planes, and
// slabs thick enough to split their edges off.
TEST_F(Agreement, GridsThatFillTiles) {
  const std::vector<ContextShape> shapes{{.ranks = 1}, {.ranks = 2}, {.ranks = 5, .island = 2}};
  expect_agreement(channel, "[37, 11, 17]", shapes);
  expect_agreement(box, "[17, 6, 19]", shapes);
  expect_agreement(box, "[32, 8, 3]", {{.ranks = 1}});
}

// Implicit diffusion sweeps narrower planes' fields together, which the other suites cover.
TEST_F(Agreement, ImplicitDiffusionOnPlanesThatFillAGpu) {
  const auto after_a_step = [](const ContextShape& shape) {
    std::vector<double> velocity;
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, channel, {"domain.cells=[320, 320, 3]", "time.implicit_z=true"});
      flow.take_steps(1);
      velocity = flow.velocity();
    });
    return velocity;
  };
  const std::vector<double> expected = after_a_step({.on_gpu = false});
  const std::vector<double> found = after_a_step({.ranks = 1});
  if (comm::Communicator::world().rank() > 0) return;  // The others took no part.
  EXPECT_LT(largest_difference(found, expected), 1e-11);
}

TEST_F(Agreement, OneCellThick) {
  const std::vector<ContextShape> shapes{{.ranks = 1}, {.ranks = 2}, {.ranks = 3}, {.ranks = 5, .island = 2}};
  for (const char* cells : {"[1, 9, 15]", "[9, 1, 16]", "[1, 1, 23]"}) {
    expect_agreement(channel, cells, shapes);
    expect_agreement(box, cells, shapes);
  }
  expect_agreement(box, "[9, 8, 1]", {{.ranks = 1}});
  expect_agreement(channel, "[9, 8, 2]", {{.ranks = 1}});
}

TEST_F(Agreement, FewLongLines) {
  std::vector<ContextShape> shapes = context_shapes();
  if (tests_gpu())
    std::erase_if(shapes, [](const ContextShape& shape) { return shape.ranks != 1 && shape.ranks != 4; });
  expect_agreement(channel, "[8, 1, 257]", shapes, "cuSPARSE");
  expect_agreement(box, "[3, 2, 263]", {{.ranks = 1}, {.ranks = 4, .island = 2}}, "cuSPARSE");
}

TEST_F(Agreement, RandomGridsAndRanks) {
  Dice dice(9);
  for (int trial = 0; trial < 6; ++trial) {
    const ContextShape shape{.ranks = dice.between(1, 5), .island = dice.between(1, 4)};
    const std::array cells{dice.between(1, 40), dice.between(1, 12), dice.between(3 * shape.ranks, 20)};
    expect_agreement(trial % 2 == 0 ? channel : box, fmt::format("[{}, {}, {}]", cells[0], cells[1], cells[2]),
                     {shape});
  }
}

TEST_F(Agreement, FewerThanSixPlanesLeaveAnIslandInAStage) {
  for (const ContextShape shape : {ContextShape{.ranks = 2, .island = 1}, ContextShape{.ranks = 5, .island = 3}}) {
    for (const char* cells : {"domain.cells=[32, 16, 15]", "domain.cells=[32, 16, 60]"}) {
      with_context(shape, [&](comm::ParallelContext& context) {
        Simulation flow(context, channel, {cells});
        const Index before = context.bytes_sent_off_island();
        flow.take_steps(1);
        const std::vector<Index> sent = context.ranks().all_gather(context.bytes_sent_off_island() - before);
        const Range island = context.topology().island_of(context.rank());
        const double planes =
            std::reduce(&sent[island.begin], &sent[island.begin] + island.size(), 0.0) / (3 * 32 * 16 * 8);
        EXPECT_GT(planes, 3);  // The velocity's halo.
        EXPECT_LT(planes, 6);  // And the interfaces of two islands, each half solved by the other.
      });
    }
  }
}

}  // namespace
}  // namespace a2::test
