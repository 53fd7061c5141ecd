#include <nlohmann/json.hpp>
#include <numbers>

#include "io/hdf5/hdf5_file.hpp"
#include "tests/program/program.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Output = Program;
const Suite output_suite("Output", {.one_order = true});
using GpuUse = Program;
const Suite gpu_use_suite("GpuUse", {.devices = Devices::gpu});

TEST_F(Output, ARunLeavesWhatTheInterfacePromises) {
  const Outcome outcome = run(2, "--set time.steps=25");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("2800"), HasSubstr("ETA"), HasSubstr("Time by phase"), Not(HasSubstr("\r"))));

  const nlohmann::json json = summary("out/small");
  EXPECT_EQ(json["status"], "finished");
  EXPECT_EQ(json["steps"], 25);
  EXPECT_EQ(json["ranks"], 2);
  EXPECT_EQ(json["device"], tests_gpu() ? "gpu" : "cpu");
  EXPECT_GT(json["seconds_per_step"], 0);
  EXPECT_GT(json["phase_seconds"]["momentum"], 0);

  Columns history = table("out/small/history.csv");
  EXPECT_THAT(history["step"], ElementsAre(0, 10, 20, 25));
  EXPECT_EQ(history["time"].back(), json["time"]);
  EXPECT_EQ(history["re_tau"].back(), json["results"]["re_tau"]);
  EXPECT_THAT(history["max_divergence"], testing::Each(testing::Lt(1e-12)));

  ASSERT_TRUE(exits(shell(mpirun(2) + "'" A2SOLVE_PROGRAM "' out/small/case.toml --device cpu --output again"), 0));
  EXPECT_LT(largest_difference(exported("again"), exported("out/small")), 1e-11);
}

TEST_F(Output, LaminarFlowHasItsExactProfilesInWallUnits) {
  // At a bulk Reynolds number of 3, Re_tau = sqrt(3 Re) = 3, and U+ = Re_tau z (1 - z / 2).
  ASSERT_TRUE(exits(run(3,
                        "--set 'domain.cells=[1,1,16]' --set domain.stretch=0.5 --set flow.viscosity=\\\"1/3\\\" "
                        "--set 'initial={u=1}' --set time.end=2.2 --set statistics.start=2 --set statistics.every=2"),
                    0));
  const nlohmann::json results = summary("out/small")["results"];
  constexpr double h_squared = 1.0 / (8 * 8);
  EXPECT_NEAR(results["re_tau"], 3, 3 * h_squared);
  EXPECT_NEAR(results["centreline_u_plus"], 1.5, 1.5 * h_squared);
  EXPECT_GT(results["samples"], 2);
  Columns profiles = table("out/small/profiles.csv");
  ASSERT_EQ(profiles["z"].size(), 16);
  for (std::size_t k = 0; k < 16; ++k) {
    const double z = profiles["z"][k];
    EXPECT_NEAR(profiles["u_plus"][k], 3 * z * (1 - z / 2), 1.5 * h_squared);
    EXPECT_NEAR(profiles["total_stress_plus"][k], 1 - z, 1e-5);
    EXPECT_NEAR(profiles["z_plus"][k], 3 * std::min(z, 2 - z), 3 * h_squared);
  }
}

TEST_F(Output, StatisticsAverageOverTheirWindow) {
  // A uniform force accelerates a periodic box: u = t. Samples fall at t = 0.5, 0.75 and 1.
  ASSERT_TRUE(exits(run(2,
                        "--set 'boundary={}' --set 'initial={}' --set 'flow={viscosity=0,body_force=[1,0,0]}' "
                        "--set 'time={dt=0.125,steps=9}' --set 'statistics={start=0.4,every=2}'"),
                    0));
  Columns profiles = table("out/small/profiles.csv");
  EXPECT_NEAR(profiles["u"].at(7), 0.75, 1e-14);
  EXPECT_NEAR(profiles["uu"].at(7), 2 * 0.25 * 0.25 / 3, 1e-14);
}

TEST_F(Output, ExportsAndSnapshotsPutEachValueInItsPlace) {
  ASSERT_TRUE(
      exits(run(3,
                "--set 'initial={u=\"sin(2*y)+z\",v=\"cos(x)\"}' --set 'flow={viscosity=0.01,frame_velocity=0.5}' "
                "--set time.steps=0"),
            0));
  const std::vector<double> state = exported("out/small");
  const io::Hdf5File whole(path("state.h5"), io::Hdf5File::Mode::read);
  const io::Hdf5File snapshot(path("out/small/snapshots/step_000000000.h5"), io::Hdf5File::Mode::read);
  ASSERT_THAT(whole.shape_of("u"), ElementsAre(14, 8, 12));
  ASSERT_THAT(snapshot.shape_of("velocity"), ElementsAre(14, 8, 12, 3));
  const std::vector<double> centred = snapshot.read_array("velocity");

  constexpr double pi = std::numbers::pi;
  const auto face = [](int k) { return 1 + std::tanh(1.5 * (k / 7.0 - 1)) / std::tanh(1.5); };
  EXPECT_NEAR(snapshot.read_array("z_faces").at(3), face(3), 1e-15);
  constexpr int cells = 14 * 8 * 12;
  for (int n = 0; n < cells; ++n) {
    const int k = n / (8 * 12);
    const double u = std::sin(2 * (n / 12 % 8 + 0.5) * pi / 8) + (face(k) + face(k + 1)) / 2;
    const double v = std::cos((n % 12 + 0.5) * 2 * pi / 12);
    ASSERT_NEAR(state[n], u, 1e-13);
    ASSERT_NEAR(state[cells + n], v, 1e-13);
    ASSERT_NEAR(centred[3UL * n], u, 1e-6);
    ASSERT_NEAR(centred[3UL * n + 1], v, 1e-6);
  }
}

TEST_F(Output, SurplusRanksSleepAndTheLogSaysSoOnce) {
  const Outcome outcome = run(6, "--set time.steps=2");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(summary("out/small")["ranks"], 4);
  EXPECT_THAT(outcome.out, HasSubstr("2 surplus ranks asleep"));
  EXPECT_EQ(outcome.out.find("asleep"), outcome.out.rfind("asleep"));
}

TEST_F(GpuUse, EveryTransportGivesTheAnswerOfTheCpu) {
  ASSERT_TRUE(exits(shell(mpirun(1) + "'" A2SOLVE_PROGRAM "' small.toml --device cpu --output cpu --set time.steps=20 "
                                      "--set 'domain.cells=[12,8,14]'"),
                    0));
  for (const std::string transport : {"auto", "mpi", "nccl"}) {
    if (transport == "nccl" && gpu_count() < 4) continue;
    ASSERT_TRUE(exits(run(4, "--set time.steps=20 --fresh --transport " + transport), 0));
    EXPECT_EQ(summary("out/small")["ranks"], 4);
    EXPECT_THAT(summary("out/small")["transport"].get<std::string>(),
                testing::StartsWith(transport == "auto" ? "peer" : transport));
    EXPECT_LT(largest_difference(exported("out/small"), exported("cpu")), 1e-11) << transport;
  }
}

// Five planes make one slab. There are two islands where a simulator is told to make them.
TEST_F(GpuUse, UnderTheXCutEachIslandHasItsOwnLimitOnRanks) {
  ASSERT_TRUE(exits(run(4, R"(--set time.steps=0 --set 'domain.cut="z"' --output whole)"), 0));
  EXPECT_EQ(summary("whole")["cut"], "z");
  const bool has_two_islands = summary("whole")["transport"] != "peer";

  const Outcome outcome = run(4, R"(--set time.steps=2 --set 'domain.cut="x"' --set 'domain.cells=[12,8,5]')");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(summary("out/small")["ranks"], has_two_islands ? 2 : 1);
  EXPECT_EQ(summary("out/small")["cut"], has_two_islands ? "x" : "z");
  EXPECT_THAT(outcome.out, HasSubstr(has_two_islands ? "in x between 2 islands" : "none in x"));
}

TEST_F(GpuUse, OneRankWorksForEachGpu) {
  const std::string command = "CUDA_VISIBLE_DEVICES=0 " + mpirun(3) +
                              "'" A2SOLVE_PROGRAM
                              "' small.toml --fresh --set time.steps=1 --set 'domain.cells=[12,8,14]'";
  ASSERT_TRUE(exits(shell(command), 0));
  EXPECT_EQ(summary("out/small")["ranks"], 1);
  EXPECT_EQ(summary("out/small")["device"], "gpu");
  ASSERT_TRUE(exits(shell(command + " --ranks-per-gpu 2"), 0));
  EXPECT_EQ(summary("out/small")["ranks"], 2);
  EXPECT_THAT(shell(command + " --ranks-per-gpu 2 --transport nccl").err, HasSubstr("only one rank on a GPU"));
}

TEST_F(GpuUse, HiddenGpusAreReportedLoudly) {
  const std::string command = "CUDA_VISIBLE_DEVICES= '" A2SOLVE_PROGRAM "' small.toml --set time.steps=0";
  const Outcome fallen_back = shell(command);
  ASSERT_TRUE(exits(fallen_back, 0));
  EXPECT_THAT(fallen_back.err, AllOf(HasSubstr("UNUSABLE"), HasSubstr("CUDA_VISIBLE_DEVICES")));
  EXPECT_EQ(summary("out/small")["device"], "cpu");
  EXPECT_TRUE(exits(shell(command + " --device gpu"), 2));
}

}  // namespace
}  // namespace a2::test
