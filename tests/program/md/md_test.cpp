// MD runs of the whole program: their results, resuming them bit for bit, and how they fail.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "io/state/checkpoint.hpp"
#include "tests/program/program.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class MdRuns : public Program {
 protected:
  MdRuns() { std::filesystem::copy_file(Path(A2SOLVE_CASES) / "lj-melt.toml", path("melt.toml")); }

  Outcome melt(int ranks, const std::string& arguments) const {
    return shell(mpirun(ranks) + on_device(ranks, "melt.toml --set 'system.cells=[4,4,4]' " + arguments));
  }

  std::vector<double> exported_array(const std::string& folder, const std::string& name) const {
    EXPECT_TRUE(exits(a2solve(fmt::format("export {} state.h5", folder)), 0));
    return io::Hdf5File(path("state.h5"), io::Hdf5File::Mode::read).read_array(name);
  }
};

TEST_F(MdRuns, ACrystalHasItsEnergyAndItsShells) {
  ASSERT_TRUE(exits(melt(3, "--set time.steps=0 --set statistics.start=0 --set 'rdf={range=3.5, bins=140}'"), 0));
  // Four shells of fcc lie inside the cutoff, and g(r) reaches three more.
  const double nearest = std::cbrt(4 / 0.8442) / std::numbers::sqrt2;
  const std::array neighbours{12, 6, 24, 12, 24, 8, 48};
  Columns rdf = table("out/melt/rdf.csv");
  double energy = 0;
  for (int shell = 0; shell < 7; ++shell) {
    const double r = nearest * std::sqrt(shell + 1);
    if (r < 2.5) energy += neighbours[shell] * 2 * (std::pow(r, -12) - std::pow(r, -6));
    const double bin = std::floor(r / 0.025);
    const double volume = 4 * std::numbers::pi / 3 * (std::pow(bin + 1, 3) - std::pow(bin, 3)) * std::pow(0.025, 3);
    EXPECT_NEAR(rdf["g"].at(static_cast<int>(bin)) * volume * 0.8442 * 255 / 256, neighbours[shell], 1e-10);
  }
  Columns history = table("out/melt/history.csv");
  EXPECT_NEAR(history["potential_energy"].at(0), 256 * energy, 1e-3);
  EXPECT_NEAR(history["temperature"].at(0), 1.44, 1e-13);
  EXPECT_NEAR(history["kinetic_energy"].at(0), 1.5 * 255 * 1.44, 1e-10);
  const std::vector<double> ids = exported_array("out/melt", "id");
  EXPECT_TRUE(ids.size() == 256 && ids.front() == 1 && ids.back() == 256 && std::ranges::is_sorted(ids));
}

TEST_F(MdRuns, ARunResumesOnOtherRanksWithAllItsState) {
  const std::string common = R"(--set 'md.precision="double"' --set 'stage=[
      {steps=15, thermostat={type="langevin", temperature=1}},
      {steps=25, thermostat={temperature=1, end_temperature=2}, barostat={pressure=1, damping=1}}]' --set 'statistics={every=2}'
      --set 'output={history_every=10, trajectory_every=10, trajectory_format="both"}' --set rdf.every=5 --set msd.every=4 )";
  std::string arguments = common;
  std::ranges::replace(arguments, '\n', ' ');
  ASSERT_TRUE(exits(melt(1, arguments + "--set time.steps=45 --output whole"), 0));
  for (const auto& [ranks, steps] : {std::pair{2, 0}, {3, 15}, {1, 30}, {2, 45}}) {
    ASSERT_TRUE(exits(melt(ranks, fmt::format("{} --set time.steps={} --output pieces", arguments, steps)), 0));
  }
  EXPECT_LT(largest_difference(exported_array("pieces", "velocity"), exported_array("whole", "velocity")), 1e-10);
  for (const auto& [file, column] : {std::pair{"history.csv", "pressure"}, {"rdf.csv", "g"}, {"msd.csv", "msd"}}) {
    EXPECT_LT(largest_difference(table(Path("pieces") / file)[column], table(Path("whole") / file)[column]), 1e-10)
        << file;
  }
  EXPECT_NEAR(summary("pieces")["results"]["volume_std"], summary("whole")["results"]["volume_std"], 1e-10);
  EXPECT_THAT(io::Hdf5File(path("pieces/trajectory.h5md"), io::Hdf5File::Mode::read)
                  .read_array("particles/trajectory/position/step"),
              ElementsAre(0, 10, 20, 30, 40));
  EXPECT_EQ(shell("grep -c TIMESTEP pieces/trajectory.lammpsdump").out, "5\n");
}

TEST_F(MdRuns, StoppingChangesNoBit) {
  // Averaging starts at step 20. The stops fall before, at and after that, at the stages' ends and between rows.
  const std::string arguments =
      R"(--set 'stage=[{steps=8, thermostat={type="langevin", temperature=2}}, {steps=22, measure=true},)"
      R"({steps=30, measure=true, thermostat={temperature=2, end_temperature=3}, barostat={pressure=1, damping=1}}]' )"
      R"(--set 'statistics={start=0.1, every=4}' --set rdf.every=5 --set msd.every=4 --set md.skin=0.4 )"
      R"(--set 'output={history_every=10, trajectory_interval=0.035, trajectory_format="both"}' )";
  ASSERT_TRUE(exits(melt(2, arguments + "--set time.steps=53 --output whole"), 0));
  for (const int steps : {0, 8, 13, 20, 27, 41, 53, 53}) {
    ASSERT_TRUE(exits(melt(2, fmt::format("{} --set time.steps={} --output pieces", arguments, steps)), 0));
  }
  for (const char* name : {"position", "velocity", "force", "image"})
    EXPECT_EQ(exported_array("pieces", name), exported_array("whole", name)) << name;
  for (const char* file : {"history.csv", "rdf.csv", "msd.csv", "trajectory.lammpsdump", "final.data"})
    EXPECT_EQ(io::read_file(path("pieces") / file), io::read_file(path("whole") / file)) << file;
  const auto frames = [&](const char* folder) {
    return io::Hdf5File(path(folder) / "trajectory.h5md", io::Hdf5File::Mode::read)
        .read_array("particles/trajectory/position/value");
  };
  EXPECT_EQ(frames("pieces"), frames("whole"));
  EXPECT_EQ(summary("pieces")["results"]["pressure_std"], summary("whole")["results"]["pressure_std"]);
}

TEST_F(MdRuns, FinalDataCanBeLeftOutAndWrittenLater) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  ASSERT_TRUE(exits(melt(2, "--set time.steps=8 --output whole"), 0));
  ASSERT_TRUE(exits(melt(2, "--set time.steps=4 --output later"), 0));
  ASSERT_TRUE(exits(melt(2, "--set time.steps=8 --set output.final_data=false --output later"), 0));
  EXPECT_FALSE(std::filesystem::exists(path("later/final.data")));
  ASSERT_TRUE(exits(melt(2, "--set time.steps=8 --output later"), 0));
  EXPECT_EQ(io::read_file(path("later/final.data")), io::read_file(path("whole/final.data")));
}

TEST_F(MdRuns, ADiskThatFillsUnderOneRanksFramesStopsTheRunAndLosesNothing) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  for (const auto& [format, file] : {std::pair{"h5md", "trajectory.h5md"}, {"dump", "trajectory.lammpsdump"}}) {
    const std::string common = fmt::format(
        R"(--set 'output={{trajectory_every=2, trajectory_format="{}"}}' --set checkpoint.every_steps=4 )", format);
    ASSERT_TRUE(exits(melt(2, common + "--set time.steps=30 --fresh --output whole"), 0));
    ASSERT_TRUE(exits(melt(2, common + "--set time.steps=4 --fresh --output full"), 0));
    const std::string command =
        on_device(2, "melt.toml --set 'system.cells=[4,4,4]' " + common + "--set time.steps=30 --output full");
    const std::string fault = faulty("FAULT=full FAULTY_FOLDER=full/trajectory FAULT_AFTER=20000");
    const Outcome outcome = shell(fmt::format("{0}{1} : -n 1 {2}{1}", mpirun(1), command, fault));
    EXPECT_TRUE(exits(outcome, 1));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("cannot be saved"), HasSubstr(file), HasSubstr("No space left")));
    ASSERT_TRUE(exits(shell(mpirun(2) + command), 0));
    const auto frames = [&](const Path& folder) {
      if (format == std::string("dump")) return io::read_file(folder / "trajectory.lammpsdump");
      const std::vector<double> values = io::Hdf5File(folder / "trajectory.h5md", io::Hdf5File::Mode::read)
                                             .read_array("particles/trajectory/velocity/value");
      return std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
    };
    EXPECT_TRUE(frames(path("full")) == frames(path("whole"))) << file;
  }
}

TEST_F(MdRuns, EveryStepOfAListsLifeCanBeResumedFrom) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  const std::string common = "melt.toml --set 'system.cells=[6,6,6]' --set system.temperature=4 --set time.steps=";
  ASSERT_TRUE(exits(shell(on_device(1, common + "150 --output whole")), 0));
  for (int steps = 7; steps < 150; steps += 11) {
    const Outcome outcome = shell(on_device(1, fmt::format("{}{} --output pieces", common, steps)));
    EXPECT_THAT(outcome.out, HasSubstr(steps == 7 ? "finished" : "recovered exactly"));
  }
  ASSERT_TRUE(exits(shell(on_device(1, common + "150 --output pieces")), 0));
  EXPECT_EQ(exported_array("pieces", "velocity"), exported_array("whole", "velocity"));
}

TEST_F(MdRuns, ACrystalWhoseListsNeverGoStaleResumesFromNearby) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  const std::string cold = "--set system.temperature=0.001 --set time.steps=";
  ASSERT_TRUE(exits(melt(1, cold + "1200 --output whole"), 0));
  for (const char* steps : {"500", "777", "1200"}) ASSERT_TRUE(exits(melt(1, cold + steps + " --output pieces"), 0));
  EXPECT_EQ(exported_array("pieces", "velocity"), exported_array("whole", "velocity"));
  const io::Manifest newest = io::Checkpoint::all_in(path("pieces")).front().read_manifest();
  EXPECT_EQ(newest.state.at("trail.measured").size(), 200);
}

TEST_F(MdRuns, ExtendingARampHoldsItsEnd) {
  const std::string ramp =
      R"(--set 'thermostat={type="langevin", temperature=3, end_temperature=0, damping=0.001}' --set time.steps=)";
  ASSERT_TRUE(exits(melt(1, ramp + "10"), 0));
  ASSERT_TRUE(exits(melt(1, ramp + "100 --set thermostat.ramp_steps=10 --set output.history_every=20"), 0));
  EXPECT_LT(table("out/melt/history.csv")["temperature"].at(1), 0.1);
  EXPECT_THAT(melt(1, R"(--fresh --set 'system={data_file="out/melt/final.data"}')").err, HasSubstr("its own input"));
}

TEST_F(MdRuns, OverlapsAreNamedAndTheMinimiserCuresThem) {
  const auto write_atoms = [&](double gap) {
    io::write_file(path("atoms.data"),
                   fmt::format("title\n\n3 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\nAtoms\n\n"
                               "70 1 1 1 {}\n5 1 3 3 3\n12 1 1 1 4.5\n",
                               4.5 - gap));
  };
  const std::string arguments = R"(--set 'system={data_file="atoms.data"}' --set time.steps=2 )";
  for (const double gap : {0.0, 0.2}) {
    write_atoms(gap);
    const Outcome outcome = melt(2, arguments);
    EXPECT_TRUE(exits(outcome, 1));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("step 0: atoms 12 and 70"), HasSubstr("overlap")));
  }
  ASSERT_TRUE(exits(melt(2, arguments + "--set minimise.iterations=60"), 0));
  EXPECT_LT(table("out/melt/history.csv")["potential_energy"].back(), 0);
  write_atoms(1);
  EXPECT_THAT(melt(2, arguments + "--set minimise.iterations=60").err, HasSubstr("system.data_file is not the file"));
}

TEST_F(MdRuns, AStepFarTooLongStopsTheRunAndSparesItsCheckpoint) {
  ASSERT_TRUE(exits(melt(2, "--set time.steps=10"), 0));
  const auto checkpoints = contents("out/melt/checkpoints");
  const Outcome outcome = melt(2, "--set time.dt=0.1");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_THAT(outcome.err,
              ContainsRegex("blew up at step 1[0-9]: atoms [0-9]+ and [0-9]+ .* time.dt = 0.1 is too long"));
  EXPECT_EQ(contents("out/melt/checkpoints"), checkpoints);
  EXPECT_TRUE(exits(melt(1, "--set time.steps=20"), 0));
  EXPECT_THAT(melt(1, "--set 'system.cells=[9000,9000,9000]'").err, HasSubstr("system.cells: the case needs"));
}

}  // namespace
}  // namespace a2::test
