// With random solids, any ranks, either cut and either processor give the answer of one CPU rank, and resume exactly.
#include <fmt/core.h>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"

namespace a2::test {
namespace {

using SolidRanks = OnDevice;
const Suite solid_ranks_suite("SolidRanks", {.ranks = 5});

/// A sphere that spins, perhaps in time, or a tilted box. Either may lie anywhere, so it may cross any face.
std::string random_solid(Dice& dice, const RandomFlow& set_up) {
  const std::vector<double> r = dice.reals(6, 0, 1);
  const std::string x = fmt::format("(x - {})", 2.1 * r[0]);
  const std::string y = fmt::format("(y - {})", 1.3 * r[1]);
  const std::string z = fmt::format("(z - {})", 1.7 * r[2]);
  std::string text = "[[solid]]\n";
  if (const int kind = dice.between(0, 2); kind == 0) {
    text += fmt::format("inside = \"abs({0} + {3} * {2}) < 0.35 && abs({1} - {4} * {0}) < 0.3 && abs({2}) < 0.3\"\n", x,
                        y, z, r[3] / 2, r[4] / 2);
  } else {
    text += fmt::format("inside = \"{}^2 + {}^2 + {}^2 < {}\"\n", x, y, z, 0.12 + 0.08 * r[3]);
    text += fmt::format("velocity = [\"{0} * {2}\", 0, \"-{1} * {2}\"]\n", z, x, kind == 1 ? "1.5" : "cos(9 * t)");
  }
  for (int n = 0; n < set_up.scalars; ++n) {
    const std::array conditions{"value = \"1 + x * t\"", "value = 0.5", "flux = 0", "flux = \"0.1 * z\""};
    text += fmt::format("scalar.s{} = {{ {} }}\n", n, conditions[dice.between(0, 3)]);
  }
  return text;
}

std::string random_case(Dice& dice) {
  RandomFlow set_up;
  do {
    set_up = RandomFlow::draw(dice, 1);
  } while (set_up.count(flow::FaceType::outflow) > 1);
  set_up.cells = {dice.between(13, 20), dice.between(8, 10), dice.between(15, 17)};
  if (dice.between(0, 2) == 0) set_up.draw_maps(dice);
  std::string empty = set_up.text();
  empty.insert(empty.find("implicit_z"), "dt = 0.01\n");  // Under a force, adaptive steps begin too short to show much.
  while (true) {
    std::string text = empty + random_solid(dice, set_up) + random_solid(dice, set_up);
    io::CaseFile file("case.toml", text);
    flow::read_flow_case(file, 1);
    if (file.is_sound()) return text;  // Otherwise a solid slides through an open face.
  }
}

/// The fields, and then what the solids feel.
std::vector<double> state_and_loads(Simulation& simulation) {
  std::vector<double> all = simulation.state();
  const flow::FlowAnalysis analysis = simulation.analysis();
  for (const flow::SolidLoad& load : analysis.solid_loads) std::ranges::copy(as_doubles(load), std::back_inserter(all));
  for (const std::vector<double>& fluxes : analysis.solid_fluxes) std::ranges::copy(fluxes, std::back_inserter(all));
  all.insert(all.end(), {analysis.fluid.leak, analysis.fluid.bulk_velocity, analysis.profiles.kinetic_energy()});
  return all;
}

/// Returns the difference from one CPU rank, on the first rank.
double expect_agreement(const std::string& text, const ContextShape& shape, const std::string& cut, double tolerance) {
  SCOPED_TRACE(text + cut + testing::PrintToString(shape));
  std::vector<double> expected;
  with_context({.on_gpu = false}, [&](comm::ParallelContext& context) {
    Simulation one(context, text);
    one.take_steps(3);
    expected = state_and_loads(one);
  });
  double difference = 0;
  with_context(shape, [&](comm::ParallelContext& context) {
    const std::vector overrides{"domain.cut=\"" + cut + '"'};
    Simulation several(context, text, overrides);
    several.take_steps(2);
    Simulation resumed(context, text, several, overrides);
    several.take_steps(1);
    resumed.take_steps(1);
    const std::vector<double> state = state_and_loads(several);
    EXPECT_EQ(largest_difference(state_and_loads(resumed), state), 0);
    EXPECT_LT(several.profiles().max_divergence(), 10 * tolerance);
    if (context.rank() > 0) return;
    difference = largest_difference(state, expected);
    EXPECT_LT(difference, tolerance);
  });
  return difference;
}

const std::vector<std::pair<ContextShape, std::string>> layouts{{{.ranks = 1}, "z"},
                                                                {{.ranks = 4, .island = 2}, "x"},
                                                                {{.ranks = 2}, "z"},
                                                                {{.ranks = 3, .island = 1}, "x"},
                                                                {{.ranks = 5, .island = 2}, "z"},
                                                                {{.ranks = 5, .island = 3}, "x"}};

TEST_F(SolidRanks, AnySolidsBoundariesAndTerms) {
  Dice dice(18);
  double worst = 0;
  for (std::size_t trial = 0; trial < (tests_gpu() ? 1 : 8) * layouts.size(); ++trial) {
    const auto& [shape, cut] = layouts[trial % layouts.size()];
    worst = std::max(worst, expect_agreement(random_case(dice), shape, cut, 1e-10));
  }
  if (worst > 0) fmt::print("largest difference {:.1e}\n", worst);
}

// Without scalars or LES, a GPU corrects each stage only as the next reads it, and takes the pressure from the solver.
constexpr const char* wavy_pipe = R"x(
domain = { size = [3, 2.1, 2.1], cells = [40, 10, 18] }
flow = { viscosity = 0.02, bulk_velocity = 1 }
initial = { u = "1 + sin(3*y)", v = "cos(2*x + z)" }
solid = [{ inside = "(y - 1.03)^2 + (z - 1.06)^2 > 0.8 + 0.2 * sin(2*pi*x/3)" },
         { inside = "(x - 1.4)^2 + (y - 1)^2 + (z - 1)^2 < 0.2", velocity = ["z - 1", 0, "1.4 - x"] }]
)x";

TEST_F(SolidRanks, AHeldFlowRateWithNoOtherTerm) {
  for (const auto& [shape, cut] : std::span(layouts).first(3)) expect_agreement(wavy_pipe, shape, cut, 1e-10);
}

TEST_F(SolidRanks, SinglePrecision) {
  std::string text = wavy_pipe;
  text.replace(text.find("viscosity"), 0, "precision = \"single\", ");
  // The pressure is a velocity's round-off over the stage's dt, and the solids add up a few stages' of it.
  expect_agreement(text, layouts[1].first, layouts[1].second, 1e-3);
}

}  // namespace
}  // namespace a2::test
