// Every term in the list acts, and acts alike on both processors and on any ranks.
#include <gmock/gmock.h>

#include <map>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using EveryTerm = OnDevice;
const Suite every_term_suite("EveryTerm", {.ranks = 2});

/// A GPU defers the correction of this case, so a term that read the velocity elsewhere would go wrong.
constexpr std::string_view plain_channel = R"toml(
domain = { size = [6, 3, 2], cells = [16, 6, 16], stretch = 1 }
boundary.z = "wall"
flow.viscosity = 0.02
initial = { u = "z * (2 - z) * (1 + sin(2 * pi * y / 3))", w = "z * (2 - z) * sin(pi * x / 3)" }
time.dt = 0.02
)toml";

struct TermInCase {
  std::string setting;  ///< What gives the channel the term.
  // NOLINTNEXTLINE(readability-redundant-member-init): with {}, GCC lets an initialiser list leave it out.
  std::vector<std::string> prerequisites{};
};

const std::string passive_scalar = R"x(scalar.heat={diffusivity=0.01, initial="z * cos(pi * x / 3)"})x";

const std::map<std::string_view, TermInCase> term_in_case{
    {"a uniform force", {"flow.body_force=[0.3, -0.2, 0]"}},
    {"scalar transport", {passive_scalar}},
    {"the subgrid stress", {"les.constant=0.2"}},
    {"a force field", {R"(flow.body_force=["y * z", "z", "x"])"}},
    {"buoyancy", {"scalar.heat.buoyancy=[0.2, 0.3, 1]", {passive_scalar}}},
    {"implicit diffusion", {"time.implicit_z=true"}},
    {"the Coriolis force", {"flow.rotation=[0.3, -0.5, 0.4]"}},
    {"solids", {R"(solid=[{inside="(x - 3)^2 + (z - 1)^2 < 0.5"}])"}},
    {"isotropic forcing",
     {"forcing={power=0.5, wavenumbers=[1, 2.4]}", {R"(boundary.z="periodic")", "domain.stretch=0"}}},
};

/// How much a few steps change the velocity, and then the scalar, which is zero if the case has none.
std::vector<double> change_in_steps(const ContextShape& shape, const std::vector<std::string>& settings) {
  std::vector<double> change;
  with_context(shape, [&](comm::ParallelContext& context) {
    Simulation flow(context, plain_channel, settings);
    const auto fields = [&] {
      std::vector<double> values = flow.velocity();
      std::ranges::copy(flow.array("heat"), std::back_inserter(values));
      values.resize(4 * flow.grid().cells());
      return values;
    };
    const std::vector<double> before = fields();
    flow.take_steps(3);
    change = fields();
    std::ranges::transform(change, before, change.begin(), std::minus());
  });
  return change;
}

flow::FlowCase channel_with(const std::vector<std::string>& settings) {
  io::CaseFile file("test.toml", plain_channel, settings);
  return flow::read_flow_case(file, 1);
}

TEST_F(EveryTerm, ActsAndGivesTheAnswerOfOneCpuRank) {
  ASSERT_TRUE(flow::defers_correction(channel_with({})));
  for (const std::string_view name : flow::Terms<double>::names) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(term_in_case.contains(name)) << "add this term to term_in_case";
    const auto& [setting, without] = term_in_case.at(name);
    std::vector<std::string> with = without;
    with.push_back(setting);
    const auto is_named = testing::Field(&flow::ActiveTerm::name, name);
    EXPECT_THAT(flow::terms_of(channel_with(with)), testing::Contains(is_named));
    EXPECT_THAT(flow::terms_of(channel_with(without)), testing::Not(testing::Contains(is_named)));

    const std::vector<double> change = change_in_steps({.ranks = 2}, with);
    // The faintest is implicit diffusion, which differs from explicit diffusion only by the error in time.
    EXPECT_GT(largest_difference(change, change_in_steps({.ranks = 2}, without)), 1e-7);
    const std::vector<double> on_one_cpu = change_in_steps({.on_gpu = false}, with);
    if (!on_one_cpu.empty()) {  // Only the first rank has it.
      EXPECT_LT(largest_difference(change, on_one_cpu), 1e-13);
    }
  }
}

}  // namespace
}  // namespace a2::test
