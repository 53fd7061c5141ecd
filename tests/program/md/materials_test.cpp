// Runs for materials that are stopped, resumed and given further stages.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/program/program.hpp"
#include "tests/support/materials.hpp"

namespace a2::test {
namespace {

using testing::HasSubstr;

class MaterialsRuns : public Program {
 protected:
  void write_case(std::string_view more, bool is_slab = false) const {
    Compound({4, 4, 4}, is_slab).write(path(""));
    io::write_file(path("md.toml"),
                   fmt::format("md = {{ units = 'metal', skin = 0.4 }}\nsystem.data_file = 'atoms.data'\n{}", more));
  }

  Outcome md(int ranks, const std::string& arguments) const {
    return shell((ranks > 1 ? mpirun(ranks) : "") + on_device(ranks, "md.toml " + arguments));
  }

  /// Takes the run whole and in pieces, and expects the same files and results from both.
  void expect_exact_resumes(const std::vector<int>& stops, std::vector<std::string> files) const {
    ASSERT_TRUE(exits(md(2, "--output whole"), 0));
    for (const int steps : stops)
      ASSERT_TRUE(exits(md(2, fmt::format("--set time.steps={} --output pieces", steps)), 0));
    const Outcome last = md(2, "--output pieces");
    ASSERT_TRUE(exits(last, 0));
    EXPECT_THAT(last.out, HasSubstr("recovered exactly"));
    files.insert(files.end(), {"history.csv", "final.data"});
    expect_the_same(files);
  }

  void expect_the_same(const std::vector<std::string>& files) const {
    for (const std::string& file : files)
      EXPECT_TRUE(io::read_file(path("pieces") / file) == io::read_file(path("whole") / file)) << file;
    std::array results{summary("whole")["results"], summary("pieces")["results"]};
    for (nlohmann::json& one : results) one.erase("list_builds");
    EXPECT_EQ(results[0], results[1]);
  }
};

using MaterialsContinuity = MaterialsRuns;
const Suite materials_continuity_suite("MaterialsContinuity", {.one_order = true});
using GainedStages = MaterialsRuns;
const Suite gained_stages_suite("GainedStages", {.devices = Devices::cpu});

TEST_F(MaterialsContinuity, GroupsWallsAndAnIndenterResumeBitForBit) {
  write_case(R"(
    boundary.z = "wall"
    coulomb.style = "none"
    pair = { style = "tersoff", file = "made-up.tersoff", elements = ["Aa", "Bb"] }
    wall.z = { style = "lj93", epsilon = 0.3, sigma = 3, cutoff = 7 }
    indenter = { centre = [0.5, 3, 11], radius = 5, k = 0.4, velocity = [3, 0, -9] }
    group.base = { where = "z < 2", velocity = [40, 0, 0] }
    group.held = { where = "z > 2 && z < 5", tether = 2, thermostat = { temperature = 900, axes = "yz" } }
    group.top.where = "z > 5"
    profile = { axis = "z", bins = 4, every = 2 }
    statistics.every = 2
    output = { history_every = 1, trajectory_every = 4, trajectory_format = "xyz", per_atom = ["energy", "stress"] }
    stage = [{ steps = 5, dt = 0.001, group.base.frozen = true },
             { steps = 11, dt = 0.002, thermostat = { temperature = 300, group = "top", axes = "xy" } }])",
             /*is_slab=*/true);
  expect_exact_resumes({3, 11}, {"profile.csv", "trajectory.extxyz"});
}

TEST_F(MaterialsContinuity, AShearedBoxWithChargesResumesBitForBitThroughAFlip) {
  write_case(R"case(
    pair = { style = "formula", cutoff = 4, pairs = [{ first = 1, second = 1, energy = "900*exp(-r/0.3)" },
             { first = 1, second = 2, energy = "1400*exp(-r/0.3)" }, { first = 2, second = 2, energy = "r^-9" }] }
    coulomb.accuracy = 1e-3
    minimise.iterations = 2
    time.dt = 0.001
    output = { history_every = 1, trajectory_every = 4, trajectory_format = "dump" }
    [[stage]]
    deform.strain.xx = 0.01
    minimise.cell = "flexible"
    [[stage]]
    steps = 14
    deform = { rate.xy = 10, every = 1 }
    barostat = { pressure = 0, damping = 0.1, axes = "z" })case");
  expect_exact_resumes({2, 11}, {"stress_strain.csv", "minima.csv", "trajectory.lammpsdump"});
  const std::vector<double> tilts = table("whole/history.csv")["xy"];
  EXPECT_LT(tilts.back(), tilts.front());
}

constexpr std::string_view vibrating = R"(
  coulomb.style = "none"
  pair = { style = "sw", file = "made-up.sw", elements = ["Aa", "Bb"] }
  output.history_every = 1
  time.dt = 0.001
  )";

TEST_F(GainedStages, CorrelationsResumeBitForBit) {
  write_case(std::string(vibrating) +
             "time.steps = 60\nviscosity = { window = 0.016, every = 2 }\nconductivity = { window = 0.01, every = 1 }");
  expect_exact_resumes({5, 33}, {"viscosity.csv", "conductivity.csv"});
}

TEST_F(GainedStages, GoOnAsIfTheCaseHadAlwaysHadThem) {
  write_case(vibrating);
  const std::string first = "{steps=6, thermostat.temperature=300}";
  const std::string second = "{steps=6, dt=0.002, deform={rate.zz=1, every=1}}";
  const std::string all =
      fmt::format("--set 'stage=[{}, {}, {{minimise=true}}]' --set minimise.iterations=3", first, second);
  ASSERT_TRUE(exits(md(1, all + " --output whole"), 0));
  for (const std::string& keys : {std::string("--set thermostat.temperature=300 --set time.steps=6"),
                                  fmt::format("--set 'stage=[{}, {}]'", first, second), all})
    ASSERT_TRUE(exits(md(1, keys + " --output pieces"), 0));
  for (const char* file : {"final.data", "stress_strain.csv", "minima.csv"})
    EXPECT_TRUE(io::read_file(path("pieces") / file) == io::read_file(path("whole") / file)) << file;
  EXPECT_EQ(table("pieces/history.csv")["total_energy"], table("whole/history.csv")["total_energy"]);
}

TEST_F(GainedStages, CannotChangeWhatHasBeenRun) {
  write_case(vibrating);
  ASSERT_TRUE(exits(md(1, "--set time.steps=6"), 0));
  const auto before = contents("out/md");
  EXPECT_THAT(md(1, "--set 'stage=[{steps=4}, {steps=9}]'").err, HasSubstr("set that stage's steps to 6 or more"));
  EXPECT_TRUE(exits(md(1, "--set 'stage=[{steps=6, thermostat.temperature=1}, {steps=9}]'"), 2));
  EXPECT_EQ(contents("out/md"), before);
}

}  // namespace
}  // namespace a2::test
