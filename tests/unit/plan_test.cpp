#include "solver/plan/plan.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "base/errors.hpp"
#include "io/lammps/lammps_data_writer.hpp"
#include "io/state/summary.hpp"
#include "solver/comm/topology.hpp"
#include "solver/flow/pressure/levels.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/plan/prediction.hpp"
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

TEST_F(Plans, AFlowsLinkBytesAreThoseOfItsRoutes) {
  Dice dice(5);
  for (int trial = 0; trial < 40; ++trial) {
    const method::Layout layout{dice.between(1, 20), dice.between(1, 8)};
    const int nx = dice.between(8, 40);
    const int ny = dice.between(8, 40);
    const run::Case run_case = run::read_case("case.toml", io::read_file(shipped("channel.toml")),
                                              {fmt::format("domain.cells=[{},{},60]", nx, ny)});
    const auto are_close = [&](int a, int b) { return layout.node_of(a) == layout.node_of(b); };
    const comm::Topology topology({layout.ranks, true, "", are_close}, std::nullopt);
    std::array<double, 2> doubles_a_stage{};  // Between nodes, and within them.
    for (int rank = 0; rank < layout.ranks; ++rank) {
      if (rank > 0) doubles_a_stage.at(are_close(rank - 1, rank) ? 1 : 0) += 2 * 3 * nx * ny;
      for (const flow::Level& level : flow::levels_of(rank, topology.islands())) {
        for (const flow::Route& route : flow::routes_of(rank, level, Index{2} * ny * (nx / 2 + 1))) {
          if (route.solver != rank)
            doubles_a_stage.at(are_close(rank, route.solver) ? 1 : 0) += 4.0 * route.lines.size();
        }
      }
    }
    std::array<double, 2> planned_bytes{};
    for (const method::Transfer& transfer : run_case.problem->workload(layout).transfers) {
      planned_bytes[0] += transfer.times * std::reduce(transfer.over_network.begin(), transfer.over_network.end());
      planned_bytes[1] += transfer.times * std::reduce(transfer.over_nvlink.begin(), transfer.over_nvlink.end());
    }
    ASSERT_THAT(planned_bytes, testing::ElementsAre(3 * 8 * doubles_a_stage[0], 3 * 8 * doubles_a_stage[1]));
  }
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
  EXPECT_GT(eight["seconds_per_step"], 838.0 * 768 * 512 * 384 / 8 / 1555e9);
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
    io::LammpsDataWriter(file, {{0, 0, 0}, {10, 10, height}}, 1000, std::array{1.0}).add_positions(atoms);
    EXPECT_EQ(planned()["caveat"].get<std::string>().find("only about 33%") != std::string::npos, caveat);
  }
}

TEST_F(Plans, StepsAreNearThoseThatTheChannelTakes) {
  request.case_file = shipped("channel.toml");
  EXPECT_NEAR(planned()["steps"].get<double>() / 6680, 1, 0.1);  // The mean of three seeds.
  request.overrides = {"time.dt=0.1"};
  EXPECT_EQ(planned()["steps"], 4000);
}

}  // namespace
}  // namespace a2::test
