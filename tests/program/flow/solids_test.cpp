// Whole runs with solids: what they write, how they resume, and what they refuse.
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/files/files.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "tests/program/program.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::HasSubstr;

/// A stream that sways about a brick, at a frequency of 2.
constexpr std::string_view swaying_stream = R"toml(
domain = { size = [2, 1, 2], cells = [12, 1, 12] }
flow = { viscosity = 0.05, bulk_velocity = 1, body_force = [0, 0, "sin(4*pi*t)"] }
solid = [{ name = "brick", file = "brick.stl", length = 0.4 }]
time = { dt = 0.05, steps = 140 }
statistics = { start = 3, every = 1 }
output = { history_every = 20, slice = [{ name = "side", y = 0.5, every = 1000 }] }
)toml";

class RunsWithSolids : public Program {
 protected:
  RunsWithSolids() {
    io::write_file(path("sway.toml"), swaying_stream);
    io::write_file(path("brick.stl"), binary_stl(box_mesh({0.5, -1, 0.5}, {1, 2, 1.5})));
  }

  Outcome sway(int ranks, const std::string& arguments) const {
    return shell((ranks > 1 ? mpirun(ranks) : "") + on_device(ranks, "sway.toml " + arguments));
  }
};
const Suite runs_with_solids_suite("RunsWithSolids", {.one_order = true});
using BadSolids = RunsWithSolids;
const Suite bad_solids_suite("BadSolids", {.devices = Devices::cpu});

TEST_F(RunsWithSolids, TheLiftHasTheForcesFrequencyThroughAResumeAndPicturesCarryTheSolid) {
  ASSERT_TRUE(exits(sway(2, "--output unbroken"), 0));
  const nlohmann::json results = summary("unbroken").at("results");
  EXPECT_NEAR(results.at("brick_strouhal").get<double>(), 2 * 0.4, 0.005);
  for (const char* file : {"unbroken/snapshots/step_000000140.h5", "unbroken/slices/side/step_000000000.h5"}) {
    const std::vector<double> solid = io::Hdf5File(path(file), io::Hdf5File::Mode::read).read_array("solid");
    EXPECT_NEAR(std::reduce(solid.begin(), solid.end()) / 36, 0.5, 1e-6) << file;
  }

  ASSERT_TRUE(exits(sway(2, "--output resumed --set time.steps=100"), 0));
  std::filesystem::rename(path("brick.stl"), path("moved.stl"));
  ASSERT_TRUE(exits(sway(2, "--output resumed --set 'solid[0].file=\"moved.stl\"'"), 0));
  EXPECT_EQ(largest_difference(exported("resumed"), exported("unbroken")), 0);
  EXPECT_EQ(table("resumed/history.csv"), table("unbroken/history.csv"));
  EXPECT_EQ(summary("resumed").at("results"), results);
}

TEST_F(BadSolids, ARunRefusesAnotherMeshAndLosesNothing) {
  ASSERT_TRUE(exits(sway(1, "--output run --set time.steps=2"), 0));
  const auto before = contents("run");
  EXPECT_TRUE(exits(sway(1, "--output run --set 'solid[0].scale=0.9'"), 2));
  EXPECT_TRUE(exits(sway(1, "--output run --set 'solid=[]'"), 2));
  io::write_file(path("brick.stl"), binary_stl(box_mesh({0.5, -1, 0.5}, {1.1, 2, 1.5})));
  const Outcome changed = sway(1, "--output run");
  EXPECT_TRUE(exits(changed, 2));
  EXPECT_THAT(changed.err, HasSubstr("is not the mesh that this run began with"));
  EXPECT_EQ(contents("run"), before);
}

TEST_F(BadSolids, WhatNeedsAnEmptyBoxIsRefusedByName) {
  for (const auto& [settings, key] : {
           std::pair("flow.viscosity=0", "flow.viscosity"),
           {"statistics.budget=true", "statistics.budget"},
           {"'statistics.spectra=[0.3]'", "statistics.spectra"},
           {"flow.frame_velocity=0.5", "flow.frame_velocity"},
           {"'solid[1].scale=2'", "solid[1]"},
       }) {
    const Outcome outcome = sway(1, std::string("--set ") + settings);
    EXPECT_TRUE(exits(outcome, 2)) << settings;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(key), HasSubstr("solid")));
  }
}

TEST_F(BadSolids, NoValueFromInsideAnInsulatedSolidReachesProbesExtremesOrAFinerGrid) {
  io::write_file(path("warming.toml"), R"toml(
domain = { size = [2, 1, 2], cells = [24, 1, 24] }
boundary.z = "wall"
flow.viscosity = 1
scalar.T = { diffusivity = 1, initial = 300, z = { value = 1 } }
solid = [{ inside = "(x - 1)^2 + (z - 1)^2 < 0.4^2" }]
time.end = 6
output.probe = [{ name = "surface", position = [1.24, 0.5, 1.32] }]
)toml");
  ASSERT_TRUE(exits(a2solve("warming.toml --output coarse"), 0));
  EXPECT_NEAR(table("coarse/probes.csv").at("surface_T").back(), 1, 1e-3);
  ASSERT_TRUE(exits(a2solve("warming.toml --output fine --set 'initial.from=\"coarse\"' --set 'domain.cells=[48,1,48]' "
                            "--set 'scalar.T={diffusivity=1, z={value=1}}' --set time.steps=1"),
                    0));
  for (const char* result : {"T_least", "T_most"})
    EXPECT_NEAR(summary("fine").at("results").at(result).get<double>(), 1, 1e-3);

  ASSERT_TRUE(exits(
      a2solve(
          "warming.toml --output cored --set 'scalar.T.initial=\"abs(x - 1) + abs(z - 1) > 0.2\"' --set time.steps=1"),
      0));
  EXPECT_EQ(summary("cored").at("results").at("T_least").get<double>(), 1);
}

TEST_F(BadSolids, WhatTheStartGivesInsideASolidDoesNotCount) {
  io::write_file(path("pipe.toml"), R"toml(
domain = { size = [1, 3, 3], cells = [1, 24, 24] }
flow.viscosity = 1
solid = [{ inside = "(y - 1.5)^2 + (z - 1.5)^2 > 1" }]
initial.u = "1 - (y - 1.5)^2 - (z - 1.5)^2"
time.steps = 1
)toml");
  const Outcome outcome = a2solve("pipe.toml --output pipe");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(outcome.err, "");
  EXPECT_NEAR(table("pipe/history.csv").at("bulk_velocity")[0], 0.5, 0.005);
}

}  // namespace
}  // namespace a2::test
