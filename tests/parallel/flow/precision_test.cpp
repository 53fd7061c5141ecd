// Single precision differs from double by round-off alone, in any units, and does not drift.
#include <fmt/core.h>

#include <numeric>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"

namespace a2::test {
namespace {

using SinglePrecision = OnDevice;
const Suite single_precision_suite("SinglePrecision", {.ranks = 4});

const std::string single = R"(flow.precision="single")";
constexpr double epsilon = std::numeric_limits<float>::epsilon();

TEST_F(SinglePrecision, AnyFlowDiffersFromDoubleByRoundOff) {
  Dice dice(22);
  double worst = 0;
  for (int trial = 0; trial < (tests_gpu() ? 10 : 50); ++trial) {
    const ContextShape shape{.ranks = dice.between(1, 4), .island = dice.between(1, 2)};
    RandomFlow set_up = RandomFlow::draw(dice, flow::thinnest_slab * shape.ranks);
    set_up.cells[0] += flow::thinnest_block * shape.ranks;
    const std::vector<std::string> settings{single, trial % 2 == 0 ? R"(domain.cut="x")" : R"(domain.cut="z")"};
    SCOPED_TRACE(set_up.text() + settings[1] + testing::PrintToString(shape));
    std::vector<double> expected;
    with_context({.on_gpu = false}, [&](comm::ParallelContext& context) {
      Simulation flow(context, set_up.text());
      flow.take_steps(3);
      expected = flow.velocity();
    });
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, set_up.text(), settings);
      flow.take_steps(2);
      Simulation resumed(context, set_up.text(), flow, settings);
      flow.take_steps(1);
      resumed.take_steps(1);
      EXPECT_EQ(largest_difference(resumed.state(), flow.state()), 0);
      const std::vector<double> velocity = flow.velocity();
      if (context.rank() > 0) return;
      // Nine stages of some ten roundings each, in speeds of up to 3.
      const double difference = largest_difference(velocity, expected);
      EXPECT_LT(difference, 100 * epsilon);
      EXPECT_GT(difference, epsilon / 100);
      worst = std::max(worst, difference);
    });
  }
  if (worst > 0) fmt::print("largest difference {:.1e}\n", worst);
}

// A uniform grid's mean mode is exactly singular, and its lowest modes are within round-off of that.
TEST_F(SinglePrecision, TheProjectionOfALongUniformBoxLeavesNoDivergence) {
  with_context({.ranks = 2}, [](comm::ParallelContext& context) {
    Simulation flow(context, R"x(
      domain = { size = [400, 1, 1], cells = [40, 4, 600] }
      flow.viscosity = 1e-6
      initial = { u = "sin(pi * x / 200) + cos(2 * pi * z)", w = "cos(pi * x / 200) * sin(2 * pi * z)" })x",
                    {single});
    flow.take_steps(2);
    EXPECT_LT(flow.largest_divergence(), 10 * epsilon * 600);
  });
}

// Scaling by powers of two is exact, so the answers must be equal unless something underflows or overflows.
TEST_F(SinglePrecision, TheSubgridModelsWorkInAnyUnits) {
  const auto velocity_over_speed = [](comm::ParallelContext& context, const char* model, double length, double speed) {
    Simulation flow(context,
                    fmt::format(R"x(
      domain = {{ size = ["2*pi*{0}", "2*pi*{0}", "2*pi*{0}"], cells = [8, 8, 8] }}
      flow.viscosity = 0
      les.model = "{2}"
      initial = {{ u = "{1} * sin(y/{0} + z/{0})", v = "{1} * cos(x/{0} - z/{0})", w = "{1} * sin(2*x/{0} + y/{0})" }})x",
                                length, speed, model),
                    {single});
    flow.take_steps(3);
    std::vector<double> velocity = flow.velocity();
    for (double& value : velocity) value /= speed;
    return velocity;
  };
  with_context({}, [&](comm::ParallelContext& context) {
    for (const char* model : {"vreman", "wale"}) {
      const std::vector<double> expected = velocity_over_speed(context, model, 1, 1);
      EXPECT_LT(largest_difference(velocity_over_speed(context, model, 0x1p20, 0x1p-20), expected), 10 * epsilon)
          << model;
      EXPECT_LT(largest_difference(velocity_over_speed(context, model, 0x1p-20, 0x1p10), expected), 10 * epsilon)
          << model;
    }
  });
}

#ifdef __x86_64__
// A front spreads by a cell in each stage, and here each cell has a thousandth of the last one's value.
TEST_F(SinglePrecision, ACpuLeavesNoSubnormalNumbersAheadOfAFront) {
  with_context({.on_gpu = false}, [](comm::ParallelContext& context) {
    Simulation flow(context, R"x(
      domain = { size = [128, 1, 4], cells = [128, 1, 4] }
      flow.viscosity = 1
      time.dt = 1e-3
      scalar.c = { diffusivity = 1, initial = "x < 8 ? 1 : 0" })x",
                    {single});
    flow.take_steps(10);
    double least = 1;
    for (const double value : flow.transported(flow::first_scalar))
      least = value == 0 ? least : std::min(least, std::abs(value));
    EXPECT_LT(least, 1e-30);
    EXPECT_GE(least, std::numeric_limits<float>::min());

    const volatile float smallest_normal = std::numeric_limits<float>::min();
    EXPECT_GT(smallest_normal / 2, 0) << "A step must leave the thread's arithmetic as it found it.";
  });
}
#endif

// In each of these short steps, friction takes less from the flow rate than the last digit of the velocity.
TEST_F(SinglePrecision, AHeldFlowRateDoesNotDrift) {
  with_context({}, [](comm::ParallelContext& context) {
    Simulation flow(context, R"x(
      domain = { size = [2, 1, 1], cells = [4, 1, 6] }
      boundary.z = "wall"
      flow = { viscosity = 1e-4, bulk_velocity = 1 }
      time.dt = 1e-4
      initial = { u = "1 + 0.3 * sin(pi * x) * cos(pi * z)", w = "-0.3 * cos(pi * x) * sin(pi * z)" })x",
                    {single});
    const Index steps = tests_gpu() ? 100 : 1'000'000;
    flow.take_steps(steps);
    const std::vector<double> u = flow.transported(0);
    EXPECT_NEAR(std::reduce(u.begin(), u.end()) / static_cast<double>(u.size()), 1, epsilon);
    EXPECT_NEAR(flow.solver().clock().time, 1e-4 * static_cast<double>(steps), 1e-8);
  });
}

}  // namespace
}  // namespace a2::test
