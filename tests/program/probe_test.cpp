#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/hdf5/hdf5_file.hpp"
#include "solver/comm/with_nccl.hpp"
#include "solver/method/catalogue.hpp"
#include "tests/program/program.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Probes : public Program {
 protected:
  static std::string probe(int ranks, const std::string& arguments) {
    return Program::probe(ranks, "--no-self-check " + arguments);
  }
};
const Suite probes_suite("Probes", {.one_order = true});

/// A2SOLVE_TEST_ISLAND says how many GPUs reach each other, if it is not all.
class SixteenRanks : public Probes {
 protected:
  void SetUp() override {
    Probes::SetUp();
    if (!IsSkipped() && tests_gpu() && (gpu_count() < 16 || !comm::with_nccl))
      GTEST_SKIP() << "Needs a GPU for each rank";
  }

  static int island() {
    const char* size = std::getenv("A2SOLVE_TEST_ISLAND");
    return size == nullptr ? 16 : std::stoi(size);
  }
};
const Suite sixteen_ranks_suite("SixteenRanks", {.devices = Devices::gpu, .one_order = true});

TEST_F(Probes, MeasuresEveryLinkAndDiskAndLeavesOnlyItsRates) {
  ASSERT_TRUE(exits(shell("mkdir durable ssd"), 0));
  const Outcome outcome = shell(mpirun(3) + probe(3, "--output durable --local-dir ssd --json"));
  ASSERT_TRUE(exits(outcome, 0));
  const auto found = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(found["pairs"].size(), 3);
  for (const auto& pair : found["pairs"]) {
    EXPECT_GT(pair["latency_seconds"], 0);
    EXPECT_GT(pair["bytes_per_second"], 8 / pair["latency_seconds"].get<double>());
  }
  // The bytes took less time than the whole probe.
  for (const char* speed : {"local_bytes_per_second", "durable_bytes_per_second"})
    EXPECT_GT(found[speed], 3e6 / outcome.seconds);
  EXPECT_TRUE(std::filesystem::remove(path("durable/probe-machines.toml")));
  for (const char* disk : {"durable", "ssd"}) EXPECT_TRUE(std::filesystem::is_empty(path(disk)));
}

TEST_F(Probes, ThePlanTakesTheMeasuredRates) {
  io::write_file(path("mine.toml"), "prices = 'my own'");
  std::filesystem::create_symlink("mine.toml", path("rates.toml"));
  const Outcome outcome = shell(mpirun(2) + probe(2, "--json --machine a2-highgpu-2g --rates rates.toml"));
  ASSERT_TRUE(exits(outcome, 0));
  for (const char* kept : {"rates.1.toml", "mine.toml"}) EXPECT_EQ(io::read_file(path(kept)), "prices = 'my own'");

  // The file has four digits. A CPU's rates say nothing of a GPU's.
  const auto found = nlohmann::json::parse(outcome.out);
  const method::Assumptions usual = method::Catalogue::read({}).assumptions;
  const method::Assumptions measured = method::Catalogue::read({path("rates.toml")}).assumptions;
  const auto expect_close = [](double a, double b) { EXPECT_NEAR(a, std::max(b, 1e-3), 1e-3 * a); };
  expect_close(measured.durable_mib_per_s, found["durable_bytes_per_second"].get<double>() / (1 << 20));
  const nlohmann::json pair = found["pairs"][0];
  const bool is_nvlink = pair["transport"] == "peer";
  expect_close(measured.nvlink_gb_per_s,
               is_nvlink ? pair["bytes_per_second"].get<double>() / 1e9 : usual.nvlink_gb_per_s);
  expect_close(measured.nvlink_latency_us,
               is_nvlink ? pair["latency_seconds"].get<double>() * 1e6 : usual.nvlink_latency_us);
  const double slowest_memory = std::ranges::min(found["memory_bytes_per_second"].get<std::vector<double>>());
  expect_close(measured.memory_efficiency,
               tests_gpu() ? std::min(1.0, slowest_memory / 1555e9) : usual.memory_efficiency);
  EXPECT_THAT(a2solve("plan --machines mine.toml --machines rates.toml small.toml").out,
              HasSubstr("Prices: my own, with the changes in rates.toml"));
  for (const char* unusable : {"--rates .", "--rates new/", "--machines mine.toml --rates ./mine.toml"})
    EXPECT_TRUE(exits(shell(probe(1, unusable)), 2)) << unusable;
}

TEST_F(Probes, BadDisksAreNamed) {
  EXPECT_THAT(shell(probe(1, "--local-dir absent")).err,
              AllOf(HasSubstr("no local SSD is usable at absent"), HasSubstr("mount")));
  const Outcome flipped = shell(mpirun(2) + faulty("FAULT=flip FAULTY_FOLDER=durable") + probe(2, "--output durable"));
  EXPECT_TRUE(exits(flipped, 1));
  EXPECT_THAT(flipped.err, HasSubstr("read back wrong"));
}

TEST_F(Probes, GpusThatAreHiddenFromEachOtherAreNamed) {
  if (!tests_gpu() || gpu_count() < 2) GTEST_SKIP() << "This takes two GPUs";
  const auto seeing = [](int gpu) { return fmt::format("env CUDA_VISIBLE_DEVICES={} {}", gpu, probe(1, "")); };
  const Outcome outcome = shell(mpirun(1) + seeing(0) + " : -n 1 " + seeing(1));
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot see each other's GPUs"), HasSubstr("--gpu-bind=none")));
}

TEST_F(SixteenRanks, TheProbeNamesEachPairsTransport) {
  io::write_file(path("fast.toml"), "machine = [{ name = 'a2-highgpu-8g', network_gbit_per_s = 1e6 }]");
  const Outcome outcome = shell(mpirun(16) + probe(16, "--json --machine a2-highgpu-8g --machines fast.toml"));
  ASSERT_TRUE(exits(outcome, 0));
  const nlohmann::json pairs = nlohmann::json::parse(outcome.out)["pairs"];
  EXPECT_EQ(pairs.size(), 120);
  for (const auto& pair : pairs) {
    const bool are_close = pair["ranks"][0].get<int>() / island() == pair["ranks"][1].get<int>() / island();
    EXPECT_EQ(pair["transport"], are_close ? "peer" : "nccl") << pair;
  }
  EXPECT_EQ(outcome.err.find("under 90%") != std::string::npos, island() < 16);
  const double assumed_latency = method::Catalogue::read({}).assumptions.network_latency_us;
  EXPECT_EQ(method::Catalogue::read({path("probe-machines.toml")}).assumptions.network_latency_us != assumed_latency,
            island() < 16);
}

TEST_F(SixteenRanks, BothMethodsMatchOneRank) {
  std::filesystem::copy_file(Path(A2SOLVE_CASES) / "lj-melt.toml", path("melt.toml"));
  for (const auto& [arguments, array] :
       {std::pair{"small.toml --set 'domain.cells=[10,6,53]' --set time.steps=6", "u"},
        {R"(melt.toml --set 'system={lattice="fcc", density=0.8, cells=[5,5,6], temperature=4}' --set time.steps=16 )"
         R"(--set 'md.precision="double"')",
         "velocity"}}) {
    const auto state_on = [this, words = std::string(arguments), name = array](int ranks) {
      EXPECT_TRUE(exits(shell(mpirun(ranks) + on_device(ranks, words + " --fresh --output run")), 0));
      EXPECT_TRUE(exits(a2solve("export run state.h5"), 0));
      return io::Hdf5File(path("state.h5"), io::Hdf5File::Mode::read).read_array(name);
    };
    const std::vector<double> on_one = state_on(1);
    const double difference = largest_difference(state_on(16), on_one);
    fmt::print("{}: largest difference {:.1e}\n", array, difference);
    EXPECT_LT(difference, 1e-11);
    EXPECT_EQ(summary("run")["ranks"], 16);
    EXPECT_EQ(summary("run")["transport"], island() < 16 ? "peer+nccl" : "peer");
  }
}

}  // namespace
}  // namespace a2::test
