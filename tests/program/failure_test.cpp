#include <nlohmann/json.hpp>

#include "tests/program/program.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

using BadInput = Program;
const Suite bad_input_suite("BadInput", {.devices = Devices::cpu});
using Failure = Program;
const Suite failure_suite("Failure", {.one_order = true});

/// Generous, since a simulated GPU compiles its kernels on first use.
constexpr double promptly = 30;

void expect_one_message(const Outcome& outcome, int status, const testing::Matcher<std::string>& message) {
  EXPECT_TRUE(exits(outcome, status));
  EXPECT_THAT(outcome.err, message);
  EXPECT_EQ(outcome.err.find("a2solve: error"), outcome.err.rfind("a2solve: error")) << outcome.err;
  EXPECT_LT(outcome.seconds, promptly);
}

TEST_F(BadInput, IsRefusedOnceAndLeavesNothingBehind) {
  for (const auto& [arguments, cause] :
       {std::pair{"--set flow.viscosty=1", "did you mean flow.viscosity?"},
        {"--set time.end=true", "time.end: must be a number"},
        {"--set flow.viscosity=-1", "flow.viscosity: must be at least 0"},
        {"--set 'initial={w=\"sqrt(1.5-z)\"}'", "initial.w: is not finite"},
        {"--output small.toml/run", "cannot write in the output folder small.toml/run"},
        {"--transport nccl", "--transport nccl needs GPUs"},
        {"--frobnicate", "--frobnicate"}}) {
    expect_one_message(run(2, arguments), 2, HasSubstr(cause));
  }
  EXPECT_THAT(contents("."), testing::SizeIs(3));  // The case and the two logs.
}

TEST_F(BadInput, FilesThatAreNoCase) {
  io::write_file(path("empty.toml"), "");
  expect_one_message(a2solve("empty.toml"), 2, HasSubstr("empty.toml: the case file is empty"));
  expect_one_message(a2solve("absent.toml"), 2, HasSubstr("absent.toml: No such file"));
  expect_one_message(a2solve("."), 2, HasSubstr("Is a directory"));
  expect_one_message(a2solve("/dev/zero"), 2, HasSubstr("too large"));
  expect_one_message(a2solve(""), 2, HasSubstr("case file is required"));
  expect_one_message(a2solve("export nowhere out.h5"), 2, HasSubstr("nowhere holds no checkpoint"));
}

TEST_F(Failure, AGridTooLargeForMemory) {
  for (const char* cells : {"--set 'domain.cells=[4096,4096,4096]'", "--set 'domain.cells=[1e7,1e7,1e6]'"}) {
    expect_one_message(run(2, cells), 2, ContainsRegex("domain.cells: the case needs .*iB of memory"));
  }
}

TEST_F(Failure, ABlowUpEndsEveryRankAndSaysWhenWhereAndWhy) {
  const auto blow_up = ContainsRegex(R"(blew up at step [0-9]+ .* in cell \([0-9]+, [0-9]+, [0-9]+\))");
  expect_one_message(run(5, "--set time.dt=3 --set time.end=1e9"), 1, AllOf(blow_up, HasSubstr("time.dt = 3 is")));
  EXPECT_EQ(summary("out/small")["status"], "failed");
  EXPECT_FALSE(std::filesystem::exists(path("out/small/checkpoints")));
  expect_one_message(run(2, "--set time.cfl=20 --set flow.viscosity=1e-6 --set time.end=1e9"), 1,
                     AllOf(blow_up, HasSubstr("time.cfl = 20 is above")));
  expect_one_message(run(2, "--set 'domain.cells=[1,1,32]' --set time.dt=1 --set flow.viscosity=0.01"), 1,
                     AllOf(blow_up, HasSubstr("viscous stability limit")));
}

TEST_F(Failure, ABlowUpIsPlacedWhereItBegan) {
  const Outcome outcome =
      run(3, "--set 'initial={v=\"z > 1.6 && z < 1.7 ? 1e7 : 0\"}' --set flow.viscosity=0 --set time.dt=0.01");
  expect_one_message(outcome, 1, ContainsRegex(R"(step 1 .*\|v\| reached .* in cell \([0-9]+, [0-9]+, 10\))"));
}

TEST_F(Failure, AStartThatOverflowsIsABlowUp) {
  expect_one_message(run(2, R"x(--set 'initial={u="1e308 * sin(x)"}')x"), 1, HasSubstr("blew up at step 0 "));
}

TEST_F(Failure, AnErrorOnOneRankEndsThemAll) {
  // Only the root touches the summary, and a folder is in its way.
  ASSERT_TRUE(exits(run(2, "--set time.steps=3"), 0));
  ASSERT_TRUE(exits(shell("rm out/small/summary.json && mkdir -p out/small/summary.json/a"), 0));
  expect_one_message(run(2, "--set time.steps=7"), 1, ContainsRegex("error on rank 0 .* after step 3: .*summary.json"));
}

TEST_F(Failure, ResultsThatCannotBeWrittenSpareTheLastCheckpoint) {
  ASSERT_TRUE(exits(run(2, "--set time.steps=3"), 0));
  ASSERT_TRUE(exits(shell("rm out/small/profiles.csv && mkdir out/small/profiles.csv"), 0));
  expect_one_message(run(2, "--set time.steps=7"), 1, ContainsRegex("profiles.csv.* the checkpoint of step 7"));
}

TEST_F(Failure, OneRankThatCannotWriteEndsThemAll) {
  // The second rank works in another folder, where a file is in the way of its snapshots.
  ASSERT_TRUE(exits(shell("mkdir -p other/out/small && touch other/out/small/snapshots"), 0));
  const std::string command = small_channel(2, "--set time.steps=7");
  const Outcome outcome = shell(mpirun(1) + command + " : -n 1 -wdir " + path("other").string() + " " + command);
  expect_one_message(outcome, 1, ContainsRegex("cannot be saved, so it stops at step 7: .*snapshots"));
}

}  // namespace
}  // namespace a2::test
