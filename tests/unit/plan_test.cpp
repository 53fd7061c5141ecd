#include "solver/plan/plan.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "base/errors.hpp"
#include "io/state/summary.hpp"
#include "solver/flow/pressure/levels.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/plan/prediction.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

Path shipped(const char* name) { return Path(A2SOLVE_CASES) / name; }

class Plans : public testing::Test {
 protected:
  Plans() {
    request.case_file = shipped("channel-590.toml");
    request.machine = "a2-highgpu-8g";
    request.as_json = true;
  }

  Json planned() const { return Json::parse(plan::plan(request)); }

  /// Writes the summary of a run of the case being planned, and returns its path.
  Path measured_run(int nodes, double seconds_per_step, const std::string& gpu = "NVIDIA A100-SXM4-40GB") const {
    const Path run = folder.path() / std::to_string(nodes);
    std::filesystem::remove_all(run);
    std::filesystem::create_directories(run);
    io::write_file(run / "case.toml", io::read_file(request.case_file));
    io::Summary summary;
    summary.status = "finished";
    summary.method = "flow";
    summary.steps = 2000;
    summary.time = 10;
    summary.ranks = 8 * nodes;
    summary.nodes = nodes;
    summary.gpu = gpu;
    summary.seconds_per_step = seconds_per_step;
    io::write_summary(run / "summary.json", summary);
    return run / "summary.json";
  }

  void change_machines(std::string_view text) {
    request.machines_files = {folder.path() / "own.toml"};
    io::write_file(request.machines_files.back(), text);
  }

  ScratchFolder folder;
  plan::PlanRequest request;
};

run::Case channel_of(int nx, int ny, int nz, const char* cut) {
  return run::read_case("case.toml", io::read_file(shipped("channel.toml")),
                        {fmt::format("domain.cells=[{},{},{}]", nx, ny, nz), fmt::format("domain.cut='{}'", cut)});
}

method::Layout random_layout(Dice& dice) {
  std::vector<Range> islands;
  for (Index first = 0, count = dice.between(1, 5); count > 0; --count, first = islands.back().end)
    islands.push_back({first, first + dice.between(1, 4)});
  return method::Layout(islands);
}

TEST_F(Plans, UnderTheZCutEachRanksNetworkBytesAreItsRoutesAndItsShareOfTheHalos) {
  Dice dice(5);
  for (int trial = 0; trial < 40; ++trial) {
    const method::Layout layout = random_layout(dice);
    const int nx = 12 * dice.between(1, 4);  // So that the planes divide into equal stripes.
    const int ny = 2 * dice.between(4, 20);
    const flow::Grid grid{flow::Axis(nx, 1), flow::Axis(ny, 1), flow::Axis(60, 1)};
    const flow::Decomposition decomposition(grid, layout.islands(), flow::Cut::z);
    const method::Workload workload = channel_of(nx, ny, 60, "z").problem->workload(layout);
    for (int rank = 0; rank < layout.ranks(); ++rank) {
      const int node = layout.node_of(rank);
      const Index neighbours = (node > 0 ? 1 : 0) + (node < layout.nodes() - 1 ? 1 : 0);
      Index doubles_a_stage = neighbours * 3 * nx * ny / layout.ranks_on(node).size();
      for (const flow::Level& level : flow::levels_along_z(rank, decomposition, Index{2} * ny * (nx / 2 + 1))) {
        for (const flow::Route& route : flow::routes_of(rank, level)) {
          if (layout.node_of(route.holder) != layout.node_of(route.solver)) doubles_a_stage += 2 * route.lines.size();
        }
      }
      double planned_bytes = 0;
      for (const method::Transfer& transfer : workload.transfers)
        planned_bytes += transfer.times * transfer.over_network[rank];
      ASSERT_EQ(planned_bytes, doubles_a_stage * 3 * 8);
    }
  }
}

TEST_F(Plans, TheAutomaticCutIsTheFasterOneAndStandsOnTheRanksThatItKeeps) {
  Dice dice(6);
  std::map<std::string, int> choices;
  for (int trial = 0; trial < 60; ++trial) {
    const int nx = 64 << dice.between(0, 6);
    const int nz = 3 << dice.between(0, 9);
    const method::Layout available = random_layout(dice);
    std::map<std::string, double> seconds;
    for (const char* cut : {"x", "z", "auto"}) {
      const run::Case run_case = channel_of(nx, 512, nz, cut);
      const method::Layout layout = run_case.problem->usable_part_of(available);
      const method::Workload workload = run_case.problem->workload(layout);
      ASSERT_LE(workload.cut == "x" ? layout.most_ranks_on_a_node() : layout.ranks(), nz / 3);
      seconds[cut] = method::nominal_seconds_of_step(workload, layout);
      if (std::string_view(cut) == "auto" && available.nodes() > 1) ++choices[workload.cut];
    }
    ASSERT_LE(seconds["auto"], std::min(seconds["x"], seconds["z"]));
  }
  EXPECT_EQ(choices.size(), 2);
}

TEST_F(Plans, ACutThatCannotBeMadeIsRefusedOrAvoided) {
  request.nodes = 4;
  for (const auto& [cells, cause] :
       {std::pair{"[11,4096,96]", "11 cells in x are too few for 4 islands"}, {"[65536,8,4097]", "4096 in z"}}) {
    request.overrides = {fmt::format("domain.cells={}", cells)};
    EXPECT_EQ(planned()["cut"], "z");
    request.overrides.emplace_back("domain.cut='x'");
    EXPECT_THAT([&] { planned(); },
                ThrowsMessage<InputError>(testing::AllOf(HasSubstr("domain.cut"), HasSubstr(cause))));
  }
}

TEST_F(Plans, MoreNodesPayForALongChannel) {
  const auto seconds = [&](const char* machine, int nodes, int nx, int nz) {
    request.machine = machine;
    request.nodes = nodes;
    request.overrides = {fmt::format("domain.cells=[{},1536,{}]", nx, nz)};
    return planned()["seconds_per_step"].get<double>();
  };
  const auto strong_efficiency = [&](int nodes) {
    return seconds("a2-megagpu-16g", 1, 3072, 1024) / nodes / seconds("a2-megagpu-16g", nodes, 3072, 1024);
  };
  EXPECT_GE(strong_efficiency(2), 0.7);
  EXPECT_GE(strong_efficiency(4), 0.6);
  EXPECT_GE(seconds("a2-highgpu-8g", 1, 2048, 768) / seconds("a2-highgpu-8g", 8, 8 * 2048, 768), 0.75);
}

TEST_F(Plans, LostWorkIsThatOfSimulatedPreemptions) {
  const double mean_life = 3600;
  const double interval = 900;
  const double stall = 40;
  const double restart = 300;
  std::mt19937_64 random(1);
  std::exponential_distribution life(1 / mean_life);
  const int segments = 200'000;
  double seconds = 0;
  for (int segment = 0; segment < segments; ++segment) {
    double needed = interval + stall;
    for (double lasted = 0; (lasted = life(random)) < needed; needed = restart + interval + stall) seconds += lasted;
    seconds += needed;
  }
  EXPECT_NEAR(
      plan::seconds_with_preemptions(segments * interval, interval, {stall, stall}, restart, mean_life) / seconds, 1,
      0.004);
}

TEST_F(Plans, NoStepBeatsTheMemorysBandwidthAndDollarsFollowHours) {
  const Json eight = planned();
  EXPECT_GT(eight["seconds_per_step"], 480.0 * 768 * 512 * 384 / 8 / 1555e9);  // The least bytes of a step.
  EXPECT_GT(eight["hours"], eight["steps"].get<double>() * eight["seconds_per_step"].get<double>() / 3600);
  EXPECT_DOUBLE_EQ(eight["dollars"], 29.39 * eight["hours"].get<double>());
  EXPECT_EQ(eight["network_bytes_per_step"], 0);
  request.spot = true;
  request.nodes = 2;
  const Json sixteen = planned();
  EXPECT_GT(sixteen["hours"], sixteen["on_demand"]["hours"]);
  EXPECT_DOUBLE_EQ(sixteen["dollars"], 2 * 15.42 * sixteen["hours"].get<double>());
  EXPECT_GT(sixteen["seconds_per_step"], sixteen["network_bytes_per_step"].get<double>() / 2 / 12.5e9);
}

TEST_F(Plans, AUsersPricesChangeTheChoiceAmongMachinesThatFit) {
  request.case_file = shipped("channel-1000.toml");
  request.machine = "";
  change_machines(
      R"(machine = [{ name = "a2-ultragpu-4g", dollars_per_hour = 1 }, { name = "a2-highgpu-1g", dollars_per_hour = 0 }])");
  const Json all = planned();
  EXPECT_EQ(all["machines"].size(), 9);
  EXPECT_EQ(all["cheapest"], "a2-ultragpu-4g");
  EXPECT_EQ(all["fastest"], "a2-megagpu-16g");

  change_machines("[[machine]]\nname = 'a2-highgpu-8g'\ndollar_per_hour = 1\n[[machine]]\nname = 'new'\n");
  EXPECT_THAT([&] { planned(); },
              ThrowsMessage<InputError>(testing::AllOf(HasSubstr("did you mean machine[0].dollars_per_hour?"),
                                                       HasSubstr("machine[1].gpus: is required"))));
}

TEST_F(Plans, ACalibratedPlanGivesTheMeasuredRunsBack) {
  const double uncalibrated = planned()["seconds_per_step"];
  request.summaries = {measured_run(2, 0.05), measured_run(1, 0.02)};
  EXPECT_NEAR(planned()["seconds_per_step"], 0.02, 1e-9);
  EXPECT_EQ(planned()["steps"], 80'000);
  request.nodes = 2;
  EXPECT_NEAR(planned()["seconds_per_step"], 0.05, 1e-9);

  request.summaries = {measured_run(2, 1e-4)};
  EXPECT_THAT(planned()["calibration"][0].get<std::string>(), HasSubstr("needs a run on one node"));

  request.nodes = 1;
  request.summaries = {measured_run(1, 9, "")};
  EXPECT_EQ(planned()["seconds_per_step"], uncalibrated);
  request.case_file = shipped("lj-liquid.toml");
  EXPECT_THAT([&] { planned(); }, ThrowsMessage<InputError>(HasSubstr("of method flow")));
}

TEST_F(Plans, TheAdviceForAVastCaseIsTheFewestNodesAndComesAtOnce) {
  for (const auto& [name, size] : {std::pair{"channel.toml", "domain.cells=[8192,4096,3072]"},
                                   {"lj-liquid.toml", "system.cells=[2900,2900,2900]"}}) {
    request = {shipped(name), {size}, "", 1, false, false, {}, {}};
    const std::clock_t start = std::clock();
    const std::string text = plan::plan(request);
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 2);
    constexpr std::string_view advice = "fit with --machine a2-ultragpu-8g --nodes ";
    ASSERT_THAT(text, HasSubstr(advice));
    request.machine = "a2-ultragpu-8g";
    request.as_json = true;
    request.nodes = std::stoi(text.substr(text.find(advice) + advice.size()));
    EXPECT_TRUE(planned()["fits"]);
    --request.nodes;
    EXPECT_FALSE(planned()["fits"]);
  }
}

TEST_F(Plans, StepsFollowTheFastestFluid) {
  request.case_file = folder.path() / "box.toml";
  io::write_file(request.case_file, R"(domain = { size = ["2*pi", 1, 1], cells = [260, 260, 260] }
    flow = { viscosity = 0 }
    time = { end = 100, cfl = 1 })");
  for (const char* unit_speed : {"flow.bulk_velocity=1", R"toml(initial.u="sin(26*pi*y)")toml"}) {
    request.overrides = {unit_speed};
    EXPECT_NEAR(planned()["steps"], 100 * 260 / (2 * std::numbers::pi), 60) << unit_speed;
  }
  request.overrides = {R"toml(initial.v="sqrt(-1 - x)")toml"};
  EXPECT_THAT([&] { planned(); }, ThrowsMessage<InputError>(HasSubstr("initial.v: is not finite")));
  request.overrides = {R"toml(scalar.dye={diffusivity=1, source="sqrt(-1 - x)"})toml"};
  EXPECT_THAT([&] { planned(); }, ThrowsMessage<InputError>(HasSubstr("scalar.dye.source: is not finite")));
}

TEST_F(Plans, AFlowFromRestIsPricedAtTheSpeedThatItWillReach) {
  request.case_file = folder.path() / "box.toml";
  io::write_file(request.case_file, R"(domain = { size = [10, 1, 1], cells = [2000, 1, 8] }
    flow = { viscosity = 1e-4 }
    time = { end = 1e5, cfl = 1 })");
  const auto expect_mean_speed = [&](const std::vector<std::string>& overrides, double speed) {
    request.overrides = overrides;
    EXPECT_NEAR(planned()["steps"].get<double>() / (1e5 * speed * 200), 1, 1e-3) << overrides.back();
  };
  expect_mean_speed({"flow.body_force=[1e-3,0,0]"}, 50);  // Uniform acceleration.
  expect_mean_speed({"boundary={z_low='wall', z_high='free-slip'}", "flow.body_force=[2e-5,0,0]"}, 0.1);  // A film.
  expect_mean_speed({"boundary={x_low={type='inflow', velocity=[2,0,0]}, x_high='outflow', z='wall'}"}, 3);
}

TEST_F(Plans, NoMachineIsRecommendedForARunThatWouldNeverEnd) {
  request = {shipped("channel.toml"), {"domain.cells=[8192,4096,3072]"}, "", 40, true, false, {}, {}};
  EXPECT_THAT(plan::plan(request),
              testing::AllOf(HasSubstr("On Spot it would never end"), testing::Not(HasSubstr("Cheapest"))));
}

TEST_F(Plans, EmptySpaceIsPointedOut) {
  std::vector<io::AtomRecord> atoms(1000);
  for (int n = 0; n < 1000; ++n) {
    const std::array place{n % 10, n / 10 % 10, n / 100};
    atoms[n] = {n + 1, 1, {}, {place[0] + 0.5, place[1] + 0.5, place[2] + 0.5}, {}};
  }
  const Path file = folder.path() / "atoms.data";
  request.case_file = shipped("lj-liquid.toml");
  request.overrides = {fmt::format("system={{data_file='{}'}}", file.string())};
  for (const auto& [height, caveat] : {std::pair{10.0, false}, {30.0, true}}) {
    write_data_file(file, {{0, 0, 0}, {10, 10, height}}, atoms, std::array{1.0});
    EXPECT_EQ(planned()["caveat"].get<std::string>().find("at most about 33%") != std::string::npos, caveat);
  }
}

TEST_F(Plans, FramesCostTheirCopiesUntilTheDiskFallsBehind) {
  constexpr double atoms = 4e6;
  change_machines("assumptions = { host_copy_gb_per_s = 10, durable_mib_per_s = 100 }");
  request.case_file = shipped("lj-melt.toml");
  const auto with = [&](const std::string& output) {
    request.overrides = {"system.cells=[100,100,100]", "time.steps=1000000", "output={" + output + "}"};
    return planned();
  };
  const Json none = with("final_data=false");
  EXPECT_EQ(none["output_seconds"], 0);

  // An atom is 48 bytes in a frame's copy, and 36 in the file.
  const Json rare = with("final_data=false, trajectory_every=100000");
  EXPECT_NEAR(rare["output_seconds"], 11 * 48 * atoms / 8 / 10e9, 1e-9);
  const auto added = [&](const Json& plan, const char* key) {
    return plan[key].get<double>() - none[key].get<double>();
  };
  EXPECT_NEAR(added(rare, "host_bytes_per_gpu") / (48 * atoms / 8), 1.1, 0.1);  // Buffers have an eighth to spare.
  EXPECT_GT(added(rare, "bytes_per_gpu"), 0);
  EXPECT_NEAR(
      with("final_data=false, trajectory_every=10")["hours"].get<double>() * 3600 / (1e5 * 36 * atoms / (100 << 20)), 1,
      0.01);
  EXPECT_GT(with("final_data=true")["output_seconds"], 100 * atoms / (100 << 20));  // Six numbers of 17 digits.
}

TEST_F(Plans, StepsAreNearThoseThatTheChannelTakes) {
  request.case_file = shipped("channel.toml");
  EXPECT_NEAR(planned()["steps"].get<double>() / 6680, 1, 0.1);  // The mean of three seeds.
  request.overrides = {"time.dt=0.1"};
  EXPECT_EQ(planned()["steps"], 4000);
}

}  // namespace
}  // namespace a2::test
