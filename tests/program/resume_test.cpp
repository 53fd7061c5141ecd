#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/state/checkpoint.hpp"
#include "tests/program/program.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using Resume = Program;
const Suite resume_suite("Resume", {.one_order = true});
using Checkpoints = Program;
const Suite checkpoints_suite("Checkpoints", {.devices = Devices::cpu});

TEST_F(Resume, StoppingChangesNoBit) {
  // Averaging starts between steps 6 and 10, so the stops fall before it, at it and after, on and off the history's
  // rows.
  const std::string common =
      "--set 'statistics={start=3,every=2}' --set output.snapshot_interval=4 "
      "--set output.final_snapshot=false ";
  ASSERT_TRUE(exits(run(2, common + "--set time.steps=33 --output whole"), 0));
  for (const int steps : {0, 3, 7, 8, 9, 10, 17, 33, 33}) {
    ASSERT_TRUE(exits(run(2, fmt::format("{} --set time.steps={} --output pieces", common, steps)), 0));
  }
  EXPECT_EQ(exported("pieces"), exported("whole"));
  for (const char* file : {"history.csv", "profiles.csv", "snapshots/flow.xdmf"}) {
    EXPECT_EQ(io::read_file(path("pieces") / file), io::read_file(path("whole") / file)) << file;
  }
  EXPECT_GT(summary("pieces")["results"]["samples"], 10);
}

TEST_F(Resume, OnOtherRanks) {
  ASSERT_TRUE(exits(run(1, "--set time.steps=15 --output whole"), 0));
  for (const auto& [ranks, steps] : {std::pair{4, 5}, {1, 10}, {3, 15}}) {
    const Outcome outcome = run(ranks, fmt::format("--set time.steps={} --output pieces", steps));
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_THAT(outcome.out, HasSubstr("5 steps in"));
  }
  EXPECT_LT(largest_difference(exported("pieces"), exported("whole")), 1e-11);
}

TEST_F(Resume, InSinglePrecisionChangesNoBitAndStoresHalfTheBytes) {
  const std::string single = R"(--set 'flow.precision="single"' )";
  ASSERT_TRUE(exits(run(2, single + "--set time.steps=9 --output whole"), 0));
  for (const int steps : {4, 9})
    ASSERT_TRUE(exits(run(2, fmt::format("{} --set time.steps={} --output pieces", single, steps)), 0));
  EXPECT_EQ(exported("pieces"), exported("whole"));

  ASSERT_TRUE(exits(run(2, "--set time.steps=9 --output double"), 0));
  const auto bytes_of = [&](const Path& folder) {
    const std::vector<io::Shard> shards = io::Checkpoint(path(folder), 9).read_manifest().shards;
    return shards.at(0).bytes + shards.at(1).bytes;
  };
  EXPECT_EQ(bytes_of("double") - bytes_of("whole"), 4 * sizeof(float) * 12 * 8 * 14);
  const Outcome plan =
      a2solve("plan small.toml --json --machine a2-highgpu-1g --set 'domain.cells=[12,8,14]' " + single);
  EXPECT_EQ(nlohmann::json::parse(plan.out)["checkpoint_bytes"], bytes_of("double") - bytes_of("whole"));
}

TEST_F(Resume, InAnotherPrecisionKeepsTheAverages) {
  const std::string common = R"(--set 'statistics={start=0,every=1,over="y"}' )";
  ASSERT_TRUE(exits(run(1, common + "--set time.steps=9 --output whole"), 0));
  for (const auto& [precision, steps] : {std::pair{"double", 3}, {"single", 6}, {"double", 9}}) {
    ASSERT_TRUE(exits(run(2, fmt::format(R"({} --set 'flow.precision="{}"' --set time.steps={} --output pieces)",
                                         common, precision, steps)),
                      0));
  }
  EXPECT_THAT(summary("pieces")["changes"].dump(), HasSubstr("flow.precision"));
  EXPECT_EQ(summary("pieces")["results"]["samples"], summary("whole")["results"]["samples"]);
  const double difference = largest_difference(table("pieces/sections.csv")["u"], table("whole/sections.csv")["u"]);
  EXPECT_GT(difference, 1e-10);
  EXPECT_LT(difference, 1e-5);  // Some tens of a float's last bits.
  EXPECT_LT(table("pieces/history.csv")["max_divergence"].back(), 1e-12);
}

TEST_F(Resume, AfterASignal) {
  const std::string endless = mpirun(2) + small_channel(2, "--set time.end=1e9 --output pieces");
  ASSERT_TRUE(exits(shell(endless + " & " + wait_until("[ -s pieces/history.csv ]") + "kill -USR1 $!; wait $!"), 75));
  EXPECT_EQ(summary("pieces")["status"], "stopped");
  const std::string rest =
      fmt::format("--set time.end=1e9 --set time.steps={} --output ", summary("pieces")["steps"].get<int>() + 5);
  ASSERT_TRUE(exits(run(2, rest + "pieces"), 0));
  ASSERT_TRUE(exits(run(2, rest + "whole"), 0));
  EXPECT_EQ(exported("pieces"), exported("whole"));
}

TEST_F(Checkpoints, DamageIsNamedAndTheOneBeforeIsUsed) {
  const std::string arguments =
      "--set time.steps=12 --set checkpoint.every_steps=4 --set checkpoint.local_dir=\\\"ssd\\\"";
  ASSERT_TRUE(exits(run(2, arguments), 0));
  EXPECT_EQ(contents("out/small/checkpoints").size(), 2 * 3);  // Two are kept, each of two shards and a manifest.
  EXPECT_TRUE(std::filesystem::is_empty(path("ssd")));
  const std::vector<double> state = exported("out/small");
  const std::string history = io::read_file(path("out/small/history.csv"));

  for (const auto& [damage, file] : {std::pair{"truncate -s 5000", "shard_0001.h5"},
                                     {"rm", "shard_0000.h5"},
                                     {"printf abc | dd conv=notrunc bs=1 seek=9000 1<>", "shard_0001.h5"},
                                     {"truncate -s 300", "manifest.json"},
                                     {"sed -i 's/\"step\": 12/\"step\": 13/'", "manifest.json"}}) {
    SCOPED_TRACE(damage);
    ASSERT_TRUE(exits(shell(fmt::format("{} out/small/checkpoints/step_000000012/{}", damage, file)), 0));
    EXPECT_THAT(a2solve("inspect out/small").out, AllOf(HasSubstr("step 12: DAMAGED"), HasSubstr("step 8: verified")));
    const Outcome outcome = run(2, arguments);
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_THAT(outcome.err, HasSubstr(file));
    EXPECT_THAT(outcome.out, HasSubstr("from step 8"));
    EXPECT_EQ(exported("out/small"), state);
    EXPECT_EQ(io::read_file(path("out/small/history.csv")), history);
  }
}

TEST_F(Checkpoints, ARunIsNeverOverwrittenUnasked) {
  ASSERT_TRUE(exits(run(1, "--set time.steps=10 --set statistics.start=0"), 0));
  const auto refuses = [&](const std::string& arguments, const std::string& reason) {
    const auto before = contents("out/small");
    const Outcome outcome = run(1, "--set time.steps=20 " + arguments);
    EXPECT_TRUE(exits(outcome, 2));
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(contents("out/small"), before);
  };
  refuses("--set flow.viscosity=0.5", "flow.viscosity was 0.00035714285714285714, and is now 0.5");
  refuses("--set statistics.start=1", "statistics.start = 0");
  refuses("--fresh --set 'initial={u=\"1/x\"}'", "initial.u: is not finite at x = 0");
  ASSERT_TRUE(exits(shell(R"(sed -i 's/"format_version": 2/"format_version": 3/' out/small/checkpoints/*/*.json)"), 0));
  refuses("", "checkpoint format 3");
  ASSERT_TRUE(exits(shell("truncate -s 0 out/small/checkpoints/*/*.json"), 0));
  refuses("", "no checkpoint in out/small is sound");
  for (const char* lost : {"checkpoints/*/*.json", "checkpoints"}) {
    ASSERT_TRUE(exits(shell(std::string("rm -r out/small/") + lost), 0));
    refuses("", "no checkpoint in out/small is sound");
  }

  const auto before = contents("out/small");
  ASSERT_TRUE(exits(run(1, "--set time.steps=1 --fresh"), 0));
  EXPECT_EQ(contents("out/small/previous/1"), before);
}

TEST_F(Checkpoints, ACrashDuringTheFirstOneBlocksNothing) {
  io::write_file(path("gate"), "");
  const std::string command = small_channel(1, "--set time.steps=8 --set checkpoint.every_steps=4");
  const Outcome outcome =
      shell(faulty("FAULT=gate FAULTY_FOLDER=checkpoints FAULT_GATE=gate") + command + " & " +
            wait_until("ls out/small/checkpoints/*/*.h5") +
            "kill -KILL $!; wait $!; touch out/small/checkpoints/step_000000004/manifest.json; " + command);
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.err, HasSubstr("step 4 is damaged or unfinished"));
  EXPECT_TRUE(std::filesystem::exists(path("out/small/previous/1/checkpoints")));
}

TEST_F(Checkpoints, AFlowThatIsBlowingUpDoesNotDisplaceThem) {
  ASSERT_TRUE(exits(run(1, "--set time.dt=1.6 --set checkpoint.every_steps=1"), 1));
  const int failed_at = summary("out/small")["steps"];
  EXPECT_EQ(table("out/small/history.csv")["step"].back(), failed_at);
  ASSERT_TRUE(exits(run(1, fmt::format("--set time.steps={}", failed_at)), 0));
  EXPECT_LT(table("out/small/history.csv")["kinetic_energy"].back(), 0.6);  // Turbulence has about 0.53.
}

TEST_F(Checkpoints, RunningAgainKeepsTheTimingsAndTheUsersFiles) {
  ASSERT_TRUE(exits(shell("mkdir own && cp small.toml own/case.toml"), 0));
  const std::string command = "own/case.toml --output own --set 'domain.cells=[4,4,4]' --set time.steps=3";
  ASSERT_TRUE(exits(a2solve(command), 0));
  const auto before = contents("own");
  ASSERT_TRUE(exits(a2solve(command), 0));
  EXPECT_TRUE(exits(a2solve("export own own/history.csv"), 2));
  for (const char* file : {"summary.json", "history.csv"}) EXPECT_EQ(contents("own")[file], before.at(file));
  EXPECT_EQ(io::read_file(path("own/case.toml")), io::read_file(path("small.toml")));
}

TEST_F(Checkpoints, ARunEndsAtTheSamePrecisionWhetherOrNotItWasStopped) {
  std::filesystem::copy_file(Path(A2SOLVE_CASES) / "lj-melt.toml", path("melt.toml"));
  for (const auto& [arguments, result] :
       {std::pair{"small.toml --set 'domain.cells=[12,8,14]' --set 'statistics={start=200, precision=0.02}' --set "
                  "time.end=1e5",
                  "re_tau"},
        {"melt.toml --set 'system.cells=[4,4,4]' --set 'statistics={start=2, every=5, precision=0.02}'", "pressure"}}) {
    const std::string command = on_device(1, fmt::format(R"({} --set 'statistics.until="{}"' )", arguments, result));
    ASSERT_TRUE(exits(shell(command + "--fresh --set time.steps=1e6 --output whole"), 0));
    const nlohmann::json whole = summary("whole");
    const std::string error = std::string(result) + "_error";
    EXPECT_LT(whole["steps"], 1e6);
    EXPECT_THAT(whole["results"][error].get<double>() / whole["results"][result].get<double>(),
                AllOf(testing::Gt(0), testing::Lt(0.0201)));
    ASSERT_TRUE(exits(
        shell(fmt::format("{} --fresh --set time.steps={} --output pieces", command, whole["steps"].get<int>() - 13)),
        0));
    ASSERT_TRUE(exits(shell(command + "--set time.steps=1e6 --output pieces"), 0));
    EXPECT_EQ(summary("pieces")["steps"], whole["steps"]);
    EXPECT_EQ(summary("pieces")["results"][error], whole["results"][error]);
  }
}

TEST_F(Checkpoints, ALaterStartBeginsTheAveragesAnew) {
  ASSERT_TRUE(exits(run(1, "--set 'time={dt=0.25,steps=8}' --set 'statistics={start=0,every=1}'"), 0));
  ASSERT_TRUE(exits(run(1, "--set 'time={dt=0.25,steps=12}' --set 'statistics={start=2.4,every=1}'"), 0));
  EXPECT_EQ(summary("out/small")["results"]["samples"], 3);
}

}  // namespace
}  // namespace a2::test
