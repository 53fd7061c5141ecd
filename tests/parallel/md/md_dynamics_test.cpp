// The MD step against exact motions, and against the distributions of the NVE, NVT and NPT ensembles.
#include <fmt/core.h>

#include <numeric>

#include "solver/method/block_average.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

constexpr std::string_view liquid = R"(
  md.units = "lj"
  system = { lattice = "fcc", density = 0.8442, cells = [4, 4, 4], temperature = 1.44 }
  pair = { cutoff = 2.5, shift = "force", types = [{ type = 1, epsilon = 1, sigma = 1 }] }
  statistics.every = 10
  time = { dt = 0.005, steps = 1e6 })";

/// 32 atoms that do not interact, for which the ensembles are known exactly.
constexpr std::string_view ideal_gas = R"(
  md.units = "lj"
  system = { lattice = "fcc", density = 0.1, cells = [2, 2, 2], temperature = 2, masses = [3] }
  pair = { cutoff = 1, types = [{ type = 1, epsilon = 0, sigma = 1 }] }
  statistics = { start = 100, every = 5 }
  time = { dt = 0.02, steps = 1e6 })";

using Dynamics = MdTest;
const Suite dynamics_suite("Dynamics", {.ranks = 8});
using Ensembles = MdTest;
const Suite ensembles_suite("Ensembles", {.devices = Devices::cpu});

TEST_F(Dynamics, AreThoseOfOneCpuRankThroughEveryKindOfStage) {
  const std::vector<std::string> staged{"md.precision='double'",     "minimise.iterations=4", "time={dt=0.005}",
                                        "rdf={every=10, range=2.8}", "msd.every=5",           R"(stage=[
      {steps=15, thermostat={type='langevin', temperature=1, end_temperature=2}},
      {steps=15, minimise=true, thermostat={temperature=1, damping=0.1}, barostat={pressure=2, damping=0.5}},
      {steps=20, measure=true}])"};
  std::vector<double> expected;
  const auto outcome = [](MdRun& run) {
    run.take_steps(50);
    std::vector<double> values = run.array("velocity");
    for (const auto& [name, value] : run.results()) {
      if (name != "pair_imbalance") values.push_back(value);
    }
    return values;
  };
  with_run({.on_gpu = false}, liquid, staged, [&](MdRun& run) { expected = outcome(run); });
  for (const ContextShape& shape : md_context_shapes()) {
    with_run(shape, liquid, staged, [&](MdRun& run) {
      const std::vector<double> values = outcome(run);
      if (expected.empty()) return;  // Only the first rank has the reference.
      EXPECT_LT(largest_difference(values, expected), 1e-9) << shape;
    });
  }
}

TEST_F(Dynamics, RepeatBitForBit) {
  std::array<std::vector<double>, 2> positions;
  for (std::vector<double>& result : positions) {
    with_run({.ranks = 3, .island = 2}, liquid, {"system.temperature=5"}, [&](MdRun& run) {
      run.take_steps(40);
      result = run.array("position");
    });
  }
  EXPECT_EQ(positions[0], positions[1]);
}

// A GPU runs on past stale lists in a long batch, and launches graphs that find their own step, noise and temperature.
TEST_F(Dynamics, DoNotDependOnHowManyStepsAreQueuedAtOnce) {
  const std::string ramp = "temperature=4, end_temperature=8, ramp_steps=30";
  for (const std::vector<std::string>& ensemble :
       {std::vector<std::string>{"system.temperature=8"},
        {"thermostat={type='langevin', damping=0.1, " + ramp + "}"},
        {"thermostat={damping=0.1, " + ramp + "}", "system.temperature=8", "barostat={pressure=20, damping=0.5}"}}) {
    std::vector<std::string> keys{"system.cells=[3, 3, 3]", "statistics.start=1e9"};
    keys.insert(keys.end(), ensemble.begin(), ensemble.end());
    for (const int ranks : {1, 2}) {
      std::map<Index, std::vector<double>> velocities;
      for (const Index batch : {1, 32}) {
        with_run({.ranks = ranks}, liquid, keys, [&](MdRun& run) {
          for (Index taken = 0; taken < 32; taken += batch) run.take_steps(batch, /*reports=*/false);
          velocities[batch] = run.array("velocity");
          EXPECT_GE(io::value_of(run.results(), "list_builds"), 3);
        });
      }
      EXPECT_EQ(velocities[1], velocities[32]) << ensemble.front() << " on " << ranks;
    }
  }
}

TEST_F(Dynamics, FreeAtomsFlyStraightThroughEveryBrick) {
  for (const ContextShape& shape : md_context_shapes()) {
    with_run(shape, ideal_gas, {"time.dt=0.2", "statistics.start=0", "msd.every=10"}, [&](MdRun& run) {
      std::vector<double> expected = run.array("position");
      const std::vector<double> velocities = run.array("velocity");
      run.take_steps(60);
      const std::vector<double> images = run.array("image");
      for (std::size_t n = 0; n < expected.size(); ++n)
        expected[n] += 12 * velocities[n] - images[n] * run.box_length()[0];
      EXPECT_LT(largest_difference(run.array("position"), expected), 1e-12) << shape;
      // The mean of v^2 is 3 k T / m but for the fixed centre of mass, and the fit is centred on t = 9.
      EXPECT_NEAR(io::value_of(run.results(), "diffusion"), 2 * (31.0 / 32) * 2 * 9 / 6, 1e-11) << shape;
    });
  }
}

TEST_F(Dynamics, TheMinimiserFindsTheBottomOfADimersWell) {
  write_rough_crystal(folder_.path() / "atoms.data", {1.3, 30, 30}, {1.3, 2.6, 1}, 1.3, 1);

  with_run({.ranks = 2}, liquid,
           {"md.precision='double'", "system={data_file='atoms.data'}", "boundary.x='wall'", "pair.shift='none'",
            "minimise.tolerance=1e-9"},
           [](MdRun& run) {
             const std::vector<double> x = run.array("position");
             EXPECT_NEAR(std::hypot(x[0] - x[3], x[1] - x[4], x[2] - x[5]), std::pow(2, 1.0 / 6), 1e-10);
             EXPECT_NEAR(run.now("potential_energy"), -1, 1e-14);
             EXPECT_EQ(run.now("kinetic_energy"), 0);
           });
}

TEST_F(Dynamics, MinimisingKeepsTheTemperatureOnlyIfStepsFollow) {
  with_run({}, liquid, {"stage=[{minimise=true, steps=20}, {minimise=true}]", "minimise.iterations=3", "time.steps=20"},
           [](MdRun& run) {
             EXPECT_NEAR(run.now("temperature"), 1.44, 1e-12);
             run.take_steps(20);
             EXPECT_EQ(run.now("temperature"), 0);
             EXPECT_EQ(io::value_of(run.results(), "samples"), 3);
           });
}

TEST_F(Dynamics, ALangevinStageLeavesNoMomentumToTheNext) {
  with_run({}, ideal_gas, {"stage=[{steps=20, thermostat={type='langevin', temperature=2}}, {steps=1}]"},
           [](MdRun& run) {
             run.take_steps(21);
             const std::vector<double> velocities = run.array("velocity");
             EXPECT_NEAR(std::reduce(velocities.begin(), velocities.end()), 0, 1e-13);
           });
}

TEST_F(Dynamics, AtomsBounceBetweenWallsCloserThanTheirStep) {
  write_rough_crystal(folder_.path() / "atoms.data", {9, 9, 0.1}, {9, 9, 0.1}, 3, 1);
  with_run({.ranks = 2}, ideal_gas,
           {"system={data_file='atoms.data', temperature=2}", "boundary.z='wall'", "time.dt=0.15"}, [](MdRun& run) {
             const std::vector<double> start = run.array("position");
             const std::vector<double> velocities = run.array("velocity");
             run.take_steps(10);
             const std::vector<double> end = run.array("position");
             for (std::size_t n = 2; n < end.size(); n += 3)
               EXPECT_NEAR(end[n], std::abs(std::remainder(start[n] + 1.5 * velocities[n], 0.2)), 1e-13);
           });
}

TEST_F(Ensembles, NveConservesEnergyAndMomentum) {
  for (const std::string precision : {"mixed", "double"}) {
    with_run({}, liquid, {"md.precision='" + precision + "'", "system.cells=[6, 6, 6]"}, [&](MdRun& run) {
      // Melting moves the energy by a part of order dt^2, which is no drift. Means over 1,000 steps leave out the
      // jitter.
      const auto mean_energy = [&] {
        double sum = 0;
        for (int sample = 0; sample < 100; ++sample) {
          run.take_steps(10);
          sum += run.now("total_energy");
        }
        return sum / 100 / 864;
      };
      run.take_steps(500);
      const double first = mean_energy();
      run.take_steps(9000);
      const double drift = mean_energy() - first;
      const std::vector<double> velocities = run.array("velocity");
      double momentum = 0;
      for (std::size_t n = 0; n < velocities.size(); n += 3) momentum += velocities[n] / 864;
      fmt::print("{}: drift {:.1e} and momentum {:.1e} per atom\n", precision, drift, momentum);
      EXPECT_LT(std::abs(drift), 1e-4);
      EXPECT_LT(std::abs(momentum), precision == "double" ? 1e-14 : 1e-6);
    });
  }
}

TEST_F(Ensembles, NvtGivesCanonicalFluctuations) {
  for (const auto& [type, freedoms] : {std::pair{"nose-hoover", 3 * 107}, {"langevin", 3 * 108}}) {
    const std::string thermostat = fmt::format("thermostat={{type='{}', temperature=1.2, damping=0.1}}", type);
    with_run({}, liquid, {thermostat, "system.cells=[3, 3, 3]", "time.dt=0.003", "statistics.start=5"},
             [count = freedoms](MdRun& run) {
               run.take_steps(60'000);
               expect_distribution(run.results(), "temperature", 1.2, 1.2 * std::sqrt(2.0 / count));
             });
  }
}

TEST_F(Ensembles, NptGivesAnIdealGasItsVolumes) {
  // V is distributed as V^N exp(-P V / k T).
  for (const char* barostat :
       {"barostat={pressure=0.2, damping=2}", "barostat={pressure=0.2, damping=2, coupling='per-axis', axes='y'}"}) {
    with_run({}, ideal_gas, {"thermostat={type='langevin', temperature=2}", barostat}, [](MdRun& run) {
      run.take_steps(300'000);
      expect_distribution(run.results(), "volume", 33 * 10, std::sqrt(33) * 10);
    });
  }
}

TEST_F(Ensembles, NptReachesItsPressures) {
  with_run({}, liquid,
           {"thermostat={temperature=1, damping=0.2}", "barostat={pressure=1.5, damping=1}", "statistics.start=10"},
           [](MdRun& run) {
             run.take_steps(20'000);
             const io::Row results = run.results();
             EXPECT_NEAR(io::value_of(results, "pressure"), 1.5, 0.02);
           });
  // A cold crystal can bear a different stress along each axis.
  with_run({}, liquid,
           {"system={lattice='fcc', density=1.07, cells=[3, 3, 3]}", "thermostat={type='langevin', temperature=1e-4}",
            "barostat={pressure=[1, 2, 3], damping=20}"},
           [](MdRun& run) {
             run.take_steps(60'000);
             EXPECT_NEAR(run.now("pxx"), 1, 0.05);
             EXPECT_NEAR(run.now("pyy"), 2, 0.05);
             EXPECT_NEAR(run.now("pzz"), 3, 0.05);
           });
}

TEST_F(Ensembles, ARampArrivesOnTime) {
  with_run({}, ideal_gas,
           {"system.cells=[10, 10, 10]", "time.steps=200",
            "thermostat={type='langevin', temperature=2, end_temperature=6, damping=0.01}"},
           [](MdRun& run) {
             for (const double expected : {4, 6}) {
               run.take_steps(100);
               EXPECT_NEAR(run.now("temperature"), expected, 4 * expected * std::sqrt(2.0 / 12'000));
             }
           });
}

TEST_F(Ensembles, ErrorBarsAllowForCorrelation) {
  // For x' = a x + noise, the mean's variance is var(x) (1 + a) / (1 - a) / n.
  Dice dice(12);
  method::BlockAverage average;
  double x = 0;
  for (const double noise : dice.reals(250'000)) {
    average.add(x = 0.9 * x + noise);
    if (average.samples() == 1234) average = method::BlockAverage(average.saved());
  }
  const double deviation = std::sqrt(1.0 / 3 / (1 - 0.81));
  EXPECT_NEAR(average.standard_deviation(), deviation, 0.02 * deviation);
  EXPECT_NEAR(average.error() / (deviation * std::sqrt(19.0 / 250'000)), 1, 0.4);  // Three sigma, for 30 blocks.
}

}  // namespace
}  // namespace a2::test
