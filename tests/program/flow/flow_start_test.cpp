// A flow starts as its case says, or its user is told why it cannot.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/hdf5/hdf5_file.hpp"
#include "tests/program/program.hpp"

namespace a2::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A layer heated from below, in free-fall units, at Ra = 1e6 and Pr = 1.
constexpr std::string_view heated_layer = R"toml(
domain = { size = [2, 1, 1], cells = [32, 1, 16] }
boundary.z = "wall"
flow.viscosity = 1e-3
scalar.T = { diffusivity = 1e-3, buoyancy = [0, 0, 1], z_low = { value = 0.5 }, z_high = { value = -0.5 } }
time.end = 60
)toml";

class FlowStarts : public Program {
 protected:
  FlowStarts() { io::write_file(path("layer.toml"), heated_layer); }

  Outcome layer(const std::string& arguments) const { return shell(on_device(1, "layer.toml " + arguments)); }
  double result(const char* folder, const char* name) const { return summary(folder)["results"][name]; }
};
const Suite flow_starts_suite("FlowStarts", {.devices = Devices::cpu});

TEST_F(FlowStarts, ALayerThatOnlySymmetryKeepsFromConvectingIsRefused) {
  for (const char* variant : {"", R"(--set 'boundary.x="wall"')", "--set flow.bulk_velocity=1",
                              "--set 'scalar.T.z_low={flux=1e-3}' --set 'scalar.T.z_high={flux=-1e-3}'"}) {
    const Outcome outcome = layer(variant);
    EXPECT_TRUE(exits(outcome, 2)) << variant;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("scalar.T.noise"), HasSubstr("1e+06"))) << variant;
  }
  const std::string briefly = "--fresh --set time.end=0.5 ";
  const Outcome below_onset = layer(briefly + "--set 'scalar.T.buoyancy=[0,0,1e-3]' --output conducting");
  EXPECT_TRUE(exits(below_onset, 0));
  EXPECT_THAT(below_onset.err, HasSubstr("cannot leave its conducting state"));
  EXPECT_TRUE(exits(layer(R"(--set 'initial.from="conducting"')"), 2));
  for (const char* sound : {"--set scalar.T.noise=0", R"x(--set 'scalar.T.initial="sin(pi*x)"')x",
                            R"(--set 'boundary.x="wall"' --set 'scalar.T.buoyancy=[1,0,0]')"}) {
    const Outcome outcome = layer(briefly + sound);
    EXPECT_TRUE(exits(outcome, 0)) << sound;
    EXPECT_THAT(outcome.err, Not(HasSubstr("noise"))) << sound;
  }
}

TEST_F(FlowStarts, NoiseThatSinglePrecisionWouldLoseIsPointedOut) {
  const std::string warm = "--fresh --set time.steps=0 --set scalar.T.initial=300 ";
  const std::string single = warm + R"(--set 'flow.precision="single"' )";
  EXPECT_THAT(layer(single + "--set scalar.T.noise=1e-6").err,
              HasSubstr("scalar.T.noise = 1e-06 is below the round-off"));
  EXPECT_THAT(layer(single + "--set scalar.T.noise=1e-3").err, Not(HasSubstr("noise")));
  EXPECT_THAT(layer(warm + "--set scalar.T.noise=1e-6").err, Not(HasSubstr("noise")));
}

TEST_F(FlowStarts, ValuesThatWouldOverflowSinglePrecisionAreRefused) {
  const auto expect_refusal = [&](const std::string& key, const std::string& value, const char* cause) {
    const Outcome outcome = layer(
        fmt::format(R"(--set 'flow.precision="single"' --set 'domain.cells=[512,1,512]' --set '{}="{}"')", key, value));
    EXPECT_TRUE(exits(outcome, 2));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expect_refusal("initial.u", "1e25", "the scale of the velocity is 1e+25");
  expect_refusal("scalar.T.initial", "-1e39", "the scale of scalar.T is 1e+39");
  // The case's checks only sample an expression, and miss a single cell.
  const std::string in_one_cell = "(abs(x - 0.503) < 0.002 && abs(z - 0.501) < 0.001 ? 1 : 0) * ";
  expect_refusal("initial.v", in_one_cell + "1e25", "the initial v reaches 1e+25");
  expect_refusal("scalar.T.initial", in_one_cell + "(-1e39)", "the initial T reaches -1e+39");
}

TEST_F(FlowStarts, TheOnsetOfConvectionIsThatOfThePlates) {
  const auto at_rayleigh_800 = [&](const std::string& plates) {
    return layer("--fresh --set time.steps=0 --set 'scalar.T.buoyancy=[0,0,8e-4]' " + plates);
  };
  EXPECT_TRUE(exits(at_rayleigh_800(R"(--set 'boundary.z="free-slip"')"), 2));
  EXPECT_TRUE(exits(at_rayleigh_800(R"(--set 'boundary={z_low="wall", z_high="free-slip"}')"), 0));
  EXPECT_TRUE(exits(at_rayleigh_800("--set 'scalar.T.z_low={flux=1e-3}' --set 'scalar.T.z_high={flux=-1e-3}'"), 2));
}

TEST_F(FlowStarts, AChannelStartsAndIsPlannedAlikeInAnyFrame) {
  io::write_file(path("moving.toml"), R"(domain = { size = [6, 3, 2], cells = [12, 8, 8] }
    flow.viscosity = 1e-4
    initial.preset = "turbulent-channel"
    time.end = 2)");
  const auto first_dt_and_planned_steps = [&](double walls) {
    const std::string in_frame = fmt::format(
        R"(moving.toml --set 'boundary.z={{type="wall", velocity=[{}, 0, 0]}}' --set flow.bulk_velocity={} )"
        "--set flow.frame_velocity={} ",
        walls, walls + 1, walls + 0.75);
    EXPECT_TRUE(exits(shell(on_device(1, in_frame + "--set time.steps=1 --fresh --output run")), 0));
    const auto plan =
        nlohmann::json::parse(a2solve("plan " + in_frame + "--set time.end=500 --json --machine a2-highgpu-1g").out);
    return std::array{summary("run")["time"].get<double>(), plan["steps"].get<double>()};
  };
  const std::array at_rest = first_dt_and_planned_steps(0);
  for (const double walls : {-1.0, 2.0})
    EXPECT_THAT(first_dt_and_planned_steps(walls), testing::Pointwise(testing::DoubleNear(1e-12), at_rest)) << walls;
}

TEST_F(FlowStarts, NoiseIsIndependentOfWhatEarlierRunsLeftOfTheirs) {
  const std::string noisy =
      "--set 'domain={size=[1,1,1], cells=[16,16,16]}' "
      "--set initial.noise=0.1 --set time.dt=1e-9 --set time.steps=0 ";
  ASSERT_TRUE(exits(layer(noisy + "--output first"), 0));
  const std::string second = noisy + R"(--set 'initial.from="first"' --output second )";
  ASSERT_TRUE(exits(layer(second), 0));
  ASSERT_TRUE(exits(layer(second + "--set time.steps=1"), 0));
  ASSERT_TRUE(exits(layer(noisy + R"(--set 'initial.from="second"' --output third)"), 0));
  // Independent fields add their energies. Two that were the same would give 4, and then 5 or 9.
  EXPECT_NEAR(result("second", "kinetic_energy") / result("first", "kinetic_energy"), 2, 0.7);
  EXPECT_NEAR(result("third", "kinetic_energy") / result("first", "kinetic_energy"), 3, 1);
}

TEST_F(FlowStarts, TheSummaryTellsOfADamagedSourceAndOfNoiseThatWasNotAskedFor) {
  ASSERT_TRUE(
      exits(layer("--set initial.noise=0.1 --set time.steps=2 --set checkpoint.every_steps=1 --output source"), 0));
  ASSERT_TRUE(exits(shell("truncate -s 99 source/checkpoints/*2/*.h5"), 0));
  ASSERT_TRUE(
      exits(layer(R"(--set 'initial.from="source"' --set 'domain.size=[4,1,1]' --set time.steps=0 --output run)"), 0));
  EXPECT_THAT(summary("run")["warnings"].dump(),
              testing::AllOf(HasSubstr("is damaged"), HasSubstr("initial.noise = ")));
}

TEST_F(FlowStarts, WithNoiseItConvectsInAboutTheStepsThatWerePlanned) {
  const std::string noisy = "--set scalar.T.noise=0.01 ";
  ASSERT_TRUE(exits(layer(noisy + "--output run"), 0));
  EXPECT_GT(result("run", "T_nusselt"), 4);  // Conduction gives 1, and resolved rolls about 8.
  const auto plan = nlohmann::json::parse(a2solve("plan layer.toml --json --machine a2-highgpu-1g " + noisy).out);
  EXPECT_NEAR(std::log(plan["steps"].get<double>() / summary("run")["steps"].get<double>()), 0, std::log(1.5));
  EXPECT_THAT(plan["caveat"].get<std::string>(), HasSubstr("free-fall velocity of 1"));
}

TEST_F(FlowStarts, AFlowThatCanNeverVaryAlongAnAxisIsToldSo) {
  const std::string rolls = R"x(--fresh --set time.end=0.5 --set 'scalar.T.initial="sin(pi*x)"' )x";
  EXPECT_THAT(layer(rolls + "--set 'domain.cells=[8,4,8]'").err, HasSubstr("nothing in this case varies along y"));
  const std::string laminar = "--fresh --set time.steps=0 --set 'initial={}' ";
  EXPECT_THAT(run(1, laminar).err, HasSubstr("nothing in this case varies along x or y"));
  EXPECT_THAT(run(1, laminar + "--set flow.viscosity=0.01").err, Not(HasSubstr("noise")));
}

TEST_F(FlowStarts, AVelocityThatTheProjectionRemovesIsPointedOut) {
  EXPECT_THAT(layer(R"x(--set time.end=0.1 --set 'initial={u="sin(pi*x) + 0.5*sqrt(0.5)"}')x").err,
              HasSubstr("only 20% of its kinetic energy"));
}

TEST_F(FlowStarts, AScalarTakesItsOwnInitialValueOrElseThatOfTheEarlierRun) {
  const std::string dye = "--set time.steps=1 --set scalar.dye.diffusivity=0.1 ";
  const std::string from = dye + R"(--set 'initial={from="source"}' )";
  ASSERT_TRUE(exits(run(1, dye + "--set scalar.dye.initial=1 --output source"), 0));
  ASSERT_TRUE(exits(run(1, from + "--set scalar.dye.initial=0 --output own"), 0));
  ASSERT_TRUE(exits(run(1, from + "--output inherited"), 0));
  ASSERT_TRUE(exits(shell(on_device(1, "inherited/case.toml --output again")), 0));
  EXPECT_EQ(result("own", "dye_mean"), 0);
  EXPECT_NEAR(result("inherited", "dye_mean"), 1, 1e-13);
  EXPECT_NEAR(result("again", "dye_mean"), 1, 1e-13);
  EXPECT_TRUE(exits(run(1, from + "--output own"), 2));
  EXPECT_THAT(run(1, from + "--set initial.seed=2").err, HasSubstr("initial.seed: initial.from makes no copies"));
}

TEST_F(FlowStarts, CopiesInALargerBoxDifferUnlessTheCaseAsksForNoNoise) {
  ASSERT_TRUE(exits(layer("--set initial.noise=0.1 --set time.steps=0 --output source"), 0));
  const auto rms_difference = [&](const std::string& arguments, std::size_t distance) {
    EXPECT_TRUE(
        exits(layer(R"(--set 'initial.from="source"' --set time.steps=0 --fresh --output large )" + arguments), 0));
    EXPECT_TRUE(exits(a2solve("export large large.h5"), 0));
    const std::vector<double> u = io::Hdf5File(path("large.h5"), io::Hdf5File::Mode::read).read_array("u");
    std::filesystem::remove(path("large.h5"));
    double sum = 0;
    for (std::size_t n = 0; n < u.size(); ++n) sum += std::pow(u[n] - u[n ^ distance], 2);
    return std::sqrt(sum / static_cast<double>(u.size()));
  };
  // Each copy gains 5% of the rms, so two independent ones differ by about 7% of it.
  const std::string longer = "--set 'domain={size=[4,1,1], cells=[64,1,16]}' ";
  EXPECT_NEAR(rms_difference(longer, 32), 0.007, 0.004);
  EXPECT_LT(rms_difference(longer + "--set initial.noise=0", 32), 1e-14);
  EXPECT_NEAR(rms_difference("--set 'domain.cells=[32,8,16]'", 128), 0.007, 0.004);  // From two dimensions to three.
}

}  // namespace
}  // namespace a2::test
