// Laws that hold for any combination of boundaries and terms.
#include <fmt/core.h>

#include "base/errors.hpp"
#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"

namespace a2::test {
namespace {

using AnyBoundaries = OnDevice;
const Suite any_boundaries_suite("AnyBoundaries", {.ranks = 5});

void expect_solved_or_refused(comm::ParallelContext& context, const RandomFlow& set_up) {
  SCOPED_TRACE(set_up.text());
  if (!set_up.conserves_mass()) {
    EXPECT_THROW(Simulation(context, set_up.text()), InputError);
    return;
  }
  Simulation flow(context, set_up.text());
  flow.take_steps(1);
  ASSERT_LT(flow.largest_divergence(), 1e-12);
}

TEST_F(AnyBoundaries, TheProjectionLeavesNoDivergence) {
  const int stride = tests_gpu() ? 61 : 1;  // A GPU takes a sample of the 4,913 combinations.
  const auto pairs = pairs_of_faces();
  with_context({}, [&](comm::ParallelContext& context) {
    Dice dice(11);
    for (std::size_t n = 0; n < 17UL * 17 * 17 && !HasFailure(); n += stride) {
      expect_solved_or_refused(context, {.faces = {pairs[n % 17], pairs[n / 17 % 17], pairs[n / 17 / 17]},
                                         .cells = {dice.between(1, 7), dice.between(1, 6), dice.between(1, 5)},
                                         .stretch = 0.8});
    }
  });
}

TEST_F(AnyBoundaries, AnyRanksAndProcessorGiveTheAnswerOfOneCpuRank) {
  Dice dice(12);
  const std::vector<ContextShape> shapes = context_shapes();
  double worst = 0;
  for (std::size_t trial = 0; trial < (tests_gpu() ? 2 * shapes.size() : 60); ++trial) {
    const ContextShape shape = shapes[trial % shapes.size()];
    const std::string text = RandomFlow::draw(dice, 3 * shape.ranks).text();
    SCOPED_TRACE(text + testing::PrintToString(shape));
    std::vector<double> expected;
    with_context({.on_gpu = false}, [&](comm::ParallelContext& context) {
      Simulation flow(context, text);
      flow.take_steps(4);
      expected = flow.state();
    });
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, text);
      flow.take_steps(4);
      EXPECT_LT(flow.largest_divergence(), 1e-11);
      const std::vector<double> state = flow.state();
      if (context.rank() > 0) return;
      EXPECT_LT(largest_difference(state, expected), 1e-11);
      worst = std::max(worst, largest_difference(state, expected));
    });
  }
  if (worst > 0) fmt::print("largest difference {:.1e}\n", worst);
}

TEST_F(AnyBoundaries, TheArraysAndTheClockAreTheWholeState) {
  Dice dice(13);
  for (int trial = 0; trial < (tests_gpu() ? 10 : 60); ++trial) {
    const ContextShape shape{.ranks = dice.between(1, 3), .island = dice.between(1, 3)};
    const std::string text = RandomFlow::draw(dice, 3 * shape.ranks).text();
    SCOPED_TRACE(text + testing::PrintToString(shape));
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation unbroken(context, text);
      unbroken.take_steps(2);
      Simulation resumed(context, text, unbroken);
      unbroken.take_steps(2);
      resumed.take_steps(2);
      EXPECT_EQ(largest_difference(resumed.state(), unbroken.state()), 0);
    });
  }
}

#ifdef A2SOLVE_CHECKED
TEST(CheckedViews, ACellBeyondTheHaloEndsTheProgram) {
  comm::ParallelContext context = comm::ParallelContext::of_one(make_cpu_device());
  Simulation flow(context, "domain = { size = [1, 1, 1], cells = [4, 5, 6] }\nflow.viscosity = 1");
  flow.solver().visit([](const auto& backend) {
    const auto& slab = backend.slab();
    EXPECT_EQ(slab.velocity.around(slab.cell(0, 0, 5)).u(0, 0, 1), 0);
    EXPECT_DEATH(slab.velocity.around(slab.cell(0, 0, 6)).u(0, 0, 1), R"(cell \(0, 0, 7\) is outside)");
    EXPECT_DEATH(slab.tendency.load(slab.cell(0, 5, 0)), R"(cell \(0, 5, 0\) is outside)");
  });
}
#endif

/// z is cut into slabs and solved by elimination, while x and y are transformed in two different ways.
TEST_F(AnyBoundaries, NoAxisIsSpecial) {
  Dice dice(14);
  with_context({}, [&](comm::ParallelContext& context) {
    for (int trial = 0; trial < (tests_gpu() ? 8 : 100); ++trial) {
      RandomFlow set_up = RandomFlow::draw(dice, 1);
      set_up.stretch = 0;
      set_up.holds_bulk_velocity = set_up.implicit_z = false;
      SCOPED_TRACE(set_up.text());
      Simulation flow(context, set_up.text(), {"time.dt=0.01"});
      Simulation turned(context, set_up.text(1), {"time.dt=0.01"});
      flow.take_steps(3);
      turned.take_steps(3);
      const auto [nx, ny, nz] = set_up.cells;
      for (int field = 0; field < 3 + set_up.scalars; ++field) {
        const std::vector<double> values = flow.transported(field);
        std::vector<double> expected(values.size());
        for (int n = 0; n < std::ssize(values); ++n) expected[n / (nx * ny) + nz * (n % (nx * ny))] = values[n];
        EXPECT_LT(largest_difference(turned.transported(field < 3 ? (field + 1) % 3 : field), expected), 1e-12)
            << "field " << field;
      }
    }
  });
}

}  // namespace
}  // namespace a2::test
