// Groups, walls, deformation and the barostats, against exact motions and conservation laws.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/materials.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Keys = std::vector<std::string>;

/// 64 atoms of mass 2, 3 apart, that do not interact.
constexpr std::string_view ideal_gas = R"(
  md.precision = "double"
  system = { lattice = "sc", lattice_constant = 3, cells = [4, 4, 4], temperature = 2, masses = [2] }
  pair = { cutoff = 1, types = [{ type = 1, epsilon = 0, sigma = 1 }] }
  time.dt = 0.01)";

constexpr std::string_view crystal = R"(
  md.precision = "double"
  system = { lattice = "fcc", density = 1, cells = [3, 3, 3], temperature = 0.2 }
  pair = { cutoff = 2.2, shift = "force", types = [{ type = 1, epsilon = 1, sigma = 1 }] }
  time.dt = 0.002)";

/// Takes 500 steps of 0.002, and expects the total energy to change by the integral of the power, which it returns.
double expect_work(MdRun& run, const std::function<double()>& power) {
  const double first_energy = run.now("total_energy");
  double work = 0;
  for (int step = 0; step < 500; ++step) {
    work += 0.001 * power();
    run.take_steps(1);
    work += 0.001 * power();
  }
  EXPECT_NEAR(run.now("total_energy") - first_energy, work, 1e-3 * std::abs(work));
  return work;
}

class Loading : public MdTest {
 protected:
  /// Expects every context to end with the velocities, history and results of one CPU rank.
  void expect_one_outcome(std::string_view text, const Keys& keys, Index steps) const {
    io::Row expected;
    const auto outcome = [&](MdRun& run) {
      run.take_steps(steps);
      io::Row values = run.history_row();
      for (const double velocity : run.array("velocity")) values.push_back({"velocity", velocity});
      for (const io::Quantity& result : run.results()) {
        if (result.name != "pair_imbalance" && result.name != "list_builds") values.push_back(result);
      }
      return values;
    };
    with_run({.on_gpu = false}, text, keys, [&](MdRun& run) { expected = outcome(run); });
    for (const ContextShape& shape : {ContextShape{.ranks = 1}, {.ranks = 3, .island = 2}}) {
      with_run(shape, text, keys, [&](MdRun& run) {
        const io::Row found = outcome(run);
        for (std::size_t n = 0; n < expected.size(); ++n) {
          ASSERT_NEAR(found.at(n).value, expected[n].value, 1e-8 * (1 + std::abs(expected[n].value)))
              << expected[n].name << " on " << shape;
        }
      });
    }
  }
};

using LoadingLaws = Loading;
const Suite loading_laws_suite("LoadingLaws", {.devices = Devices::cpu});
using LoadedRuns = Loading;
const Suite loaded_runs_suite("LoadedRuns", {.ranks = 3});

TEST_F(LoadingLaws, GroupsAreFrozenMovedPushedAndTethered) {
  const Keys groups{"group.frozen={id_range=[1, 8], frozen=true}",
                    "group.moved={id_range=[9, 16], velocity=[7, 0, 0], axes='xz'}",
                    "group.pushed={id_range=[17, 24], force=[0, 3, -1]}",
                    "group.tethered={id_range=[25, 32], tether=8, axes='xy'}", "time.steps=200"};
  with_run({}, ideal_gas, groups, [](MdRun& run) {
    const std::vector<double> start = run.array("position");
    const std::vector<double> velocities = run.array("velocity");
    run.take_steps(200);
    const std::vector<double> end = run.array("position");
    for (std::size_t n = 0; n < end.size(); ++n) {
      const auto [group, axis] = std::pair(n / 24, n % 3);
      const double v = velocities[n];
      const std::array<Xyz, 5> moves{Xyz{},
                                     {14, 2 * v, 0},
                                     {2 * v, 2 * v + 3, 2 * v - 1},
                                     {v / 2 * std::sin(4), v / 2 * std::sin(4), 2 * v},
                                     {2 * v, 2 * v, 2 * v}};
      const double error = std::remainder(end[n] - start[n] - moves[std::min<std::size_t>(group, 4)][axis], 12);
      ASSERT_NEAR(error, 0, group == 3 ? 2e-4 : 1e-11) << n;
    }
  });
}

TEST_F(LoadingLaws, EachThermostatActsOnItsOwnGroupAndAxes) {
  const Keys baths{"group.hot={where='x < 3.5', thermostat={temperature=5, damping=0.1, axes='yz'}}",
                   "group.cold.where='x > 8'",
                   "thermostat={type='langevin', temperature=0.5, damping=0.1, group='cold'}",
                   "statistics={start=5, every=10}", "time.steps=20000"};
  with_run({}, ideal_gas, baths, [](MdRun& run) {
    const std::vector<double> positions = run.array("position");
    const std::vector<double> before = run.array("velocity");
    run.take_steps(20000);
    const std::vector<double> after = run.array("velocity");
    for (std::size_t n = 0; n < after.size(); ++n) {
      const double x = positions[n - n % 3];
      EXPECT_EQ(after[n] == before[n], x < 8 && (x > 3.5 || n % 3 == 0)) << n;
    }
    const io::Row results = run.results();
    expect_distribution(results, "hot_temperature", 5, 5 * std::sqrt(2.0 / 64));
    expect_distribution(results, "cold_temperature", 0.5, 0.5 * std::sqrt(2.0 / 48));
  });
}

TEST_F(LoadingLaws, ATetherHoldsAtomsWhereItFirstFindsThem) {
  const Keys stages{
      "group.all.types=[1]",
      "stage=[{steps=300, deform.rate.xx=0.1}, {steps=50, group.all.tether=8}, {steps=150, group.all.tether=8}]"};
  with_run({}, ideal_gas, stages, [](MdRun& run) {
    run.take_steps(300);
    const double kinetic_energy = run.now("kinetic_energy");
    run.take_steps(200);
    EXPECT_NEAR(run.now("external_energy") / kinetic_energy, std::pow(std::sin(4), 2), 1e-3);
  });
}

TEST_F(LoadingLaws, AGroupThatIsMovedIntoAWallEndsTheRun) {
  with_run({}, ideal_gas, {"boundary.z='wall'", "group.top={where='z > 9', velocity=[0, 0, 1]}", "time.steps=200"},
           [](MdRun& run) {
             run.take_steps(149);
             EXPECT_THAT([&] { run.take_steps(2); },
                         testing::ThrowsMessage<SimulationError>(testing::HasSubstr("has taken it into a wall")));
           });
}

TEST_F(LoadingLaws, OnlyFreeAtomsDiffuse) {
  const Keys keys{"system.cells=[8, 8, 8]", "group.held={where='z < 11', frozen=true}",
                  "thermostat={type='langevin', temperature=2, damping=0.1}", "msd.every=100", "time.steps=6400"};
  with_run({}, ideal_gas, keys, [](MdRun& run) {
    run.take_steps(6400);
    EXPECT_NEAR(value_of(run.results(), "diffusion"), 0.1, 0.01);  // k T damping / m
  });
}

constexpr std::string_view water = R"(
  md.precision = "double"
  system = { preset = "spce-water", molecules = 27, temperature = 300 }
  pair.cutoff = 4.5
  time = { dt = 2, steps = 1e6 })";

TEST_F(LoadingLaws, RigidMoleculesHaveTheSamePressureFrozenAsAtRest) {
  std::vector<double> pressures;
  for (const char* frozen : {"false", "true"}) {
    with_run({}, water,
             {"system.temperature=0", fmt::format("group.some={{molecule_range=[1, 12], frozen={}}}", frozen)},
             [&](MdRun& run) {
               pressures.push_back(run.now("pressure"));
               const double centre = run.now("some_centre_x");
               run.take_steps(20);
               EXPECT_EQ(std::abs(run.now("some_centre_x") - centre) < 1e-12, pressures.size() == 2);
             });
  }
  EXPECT_NEAR(pressures[1] / pressures[0], 1, 1e-10);
}

// A field lines these molecules up, so their constraints fall unequally on the axes.
TEST_F(LoadingLaws, PartsOfRigidMoleculesHaveTheTemperatureOfTheBath) {
  const Keys keys{"group.o={types=[1], force=[0, 0, -20]}",
                  "group.h={types=[2], force=[0, 0, 10]}",
                  "coulomb.accuracy=1e-3",
                  "thermostat={type='langevin', temperature=300, axes='z', damping=20}",
                  "time.dt=1",
                  "statistics={start=4000, every=10}"};

  with_run({}, water, keys, [](MdRun& run) {
    run.take_steps(16000);
    const io::Row results = run.results();
    for (const char* name : {"o_temperature", "h_temperature"}) EXPECT_NEAR(value_of(results, name), 300, 12) << name;
  });
}

TEST_F(LoadingLaws, AGivenShearStaysAsTheOtherAxesGiveWay) {
  with_run({}, crystal,
           {"deform.strain.xy=0.05", "minimise={cell='flexible', pressure=9}", "barostat={pressure=1, damping=0.5}",
            "time.steps=100"},
           [](MdRun& run) {
             EXPECT_LT(run.now("strain_xx"), -0.01);
             EXPECT_NEAR(run.now("strain_xy"), 0.05, 1e-12);
             run.take_steps(100);
             EXPECT_NEAR(run.now("strain_xy"), 0.05, 1e-12);
           });
}

TEST_F(LoadingLaws, WallsBearTheWeightOfAGas) {
  const Keys column{"system.cells=[6, 6, 4]",
                    "boundary.z='wall'",
                    "wall.z={style='lj93', epsilon=1, sigma=1, cutoff=0.858}",
                    "group.gas={types=[1], force=[0, 0, -0.25]}",
                    "thermostat={type='langevin', temperature=2, damping=10}",
                    "statistics={start=50, every=2}",
                    "time.steps=200000"};
  with_run({}, ideal_gas, column, [](MdRun& run) {
    run.take_steps(200000);
    const io::Row results = run.results();
    const auto [low, high] = std::pair(value_of(results, "wall_z_low_force"), value_of(results, "wall_z_high_force"));
    EXPECT_NEAR((low + high) / 144, -0.25, 0.0075);
    EXPECT_NEAR(-high / low, std::exp(-0.25 * 10.7 / 2), 0.02);  // The barometric law; each wall takes 0.65 of the 12.
  });
}

TEST_F(LoadingLaws, AnIndenterDoesWorkAndGroupsFeelEqualAndOppositeForces) {
  const Keys keys{"system.vacuum=[0, 0, 6]", "group.base={where='z < 1', frozen=true}", "group.rest.where='z >= 1'",
                  "indenter={centre=[2, 2, 6.1], radius=2, k=50, velocity=[0.3, 0, -1]}", "time.steps=500"};
  with_run({}, crystal, keys, [](MdRun& run) {
    const auto power = [&] { return run.now("indenter_force_z") - 0.3 * run.now("indenter_force_x"); };
    EXPECT_GT(expect_work(run, power), 5);
    EXPECT_NEAR(run.now("base_force_z") / run.now("rest_force_z"), -1, 1e-9);
  });
}

// SLLOD's velocities are relative to the flow, so a free atom's change as it drifts across that.
TEST_F(LoadingLaws, FreeAtomsFlyStraightThroughAShearedBoxThatFlips) {
  with_run({}, ideal_gas, {"deform.rate.xz=1.3", "time.steps=200"}, [](MdRun& run) {
    std::vector<double> expected = run.array("velocity");
    for (std::size_t n = 0; n < expected.size(); n += 3) expected[n] -= 2.6 * expected[n + 2];
    run.take_steps(200);
    EXPECT_LT(largest_difference(run.array("velocity"), expected), 1e-11);
    EXPECT_NEAR(run.now("strain_xz"), 2.6, 1e-12);
    EXPECT_NEAR(run.now("xz"), -0.4 * 12, 1e-11);
  });
}

TEST_F(LoadingLaws, ANoseHooverThermostatHoldsItsTemperatureInShear) {
  with_run({}, crystal,
           {"system.density=0.8", "deform.rate.xy=1", "thermostat.temperature=0.8", "statistics={start=5, every=5}",
            "time.steps=60000"},
           [](MdRun& run) {
             run.take_steps(60000);
             EXPECT_NEAR(value_of(run.results(), "temperature"), 0.8, 0.004);
           });
}

TEST_F(LoadingLaws, StretchingDoesTheWorkOfTheStress) {
  with_run({}, crystal, {"deform.rate={xx=0.05, yz=0.1}", "time.steps=500"}, [](MdRun& run) {
    const auto power = [&] {
      return -run.now("volume") * (0.05 / (1 + run.now("strain_xx")) * run.now("pxx") + 0.1 * run.now("pyz"));
    };
    expect_work(run, power);
    EXPECT_NEAR(run.now("strain_xx"), 0.05, 1e-12);
  });
}

// The piston's kinetic energy is the rest, and it is all given back each time that the volume turns.
TEST_F(LoadingLaws, ABarostatAloneKeepsTheEnthalpy) {
  with_run({}, crystal, {"barostat={pressure=8, damping=2}", "time.steps=3000"}, [](MdRun& run) {
    const auto enthalpy = [&] { return run.now("total_energy") + 8 * run.now("volume"); };
    const double first = enthalpy();
    std::vector<double> changes;
    for (int step = 0; step < 3000; ++step) {
      run.take_steps(1);
      changes.push_back(enthalpy() - first);
    }
    const auto [least, most] = std::ranges::minmax(std::span(changes).last(1000));
    EXPECT_LT(least, -1);
    EXPECT_NEAR(most, 0, -0.01 * least);
  });
}

TEST_F(LoadingLaws, AFlexibleCellTakesUpAnyStress) {
  constexpr std::array pressures{2.0, 2.5, 1.5, 0.4, -0.3, 0.2};
  constexpr std::array names{"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"};
  const std::string target = "pressure=[2, 2.5, 1.5, 0.4, -0.3, 0.2]";
  with_run(
      {}, crystal,
      {"system.temperature=0", "minimise={cell='flexible', tolerance=1e-8, " + target + "}", "time={steps=0, dt=1e-6}"},
      [&](MdRun& run) {
        for (int c = 0; c < 6; ++c) EXPECT_NEAR(run.now(names[c]), pressures[c], 1e-6) << names[c];
      });
  with_run({}, crystal,
           {"thermostat.temperature=0.2", "barostat={damping=0.5, " + target + "}", "time={steps=30000, dt=0.005}"},
           [&](MdRun& run) {
             std::array<double, 6> means{};
             run.take_steps(2000);
             for (int sample = 0; sample < 2000; ++sample) {
               run.take_steps(7);
               for (int c = 0; c < 6; ++c) means[c] += run.now(names[c]) / 2000;
             }
             EXPECT_LT(largest_difference(means, pressures), 0.02);
           });
  with_run({}, crystal, {"barostat={pressure=[2, 2, 4], coupling='semi-isotropic'}", "time.steps=300"},
           [&](MdRun& run) {
             run.take_steps(300);
             EXPECT_EQ(run.now("lx"), run.now("ly"));
             EXPECT_GT(run.now("lx"), run.now("lz"));
           });
}

TEST_F(LoadedRuns, WithGroupsAndSurfacesAreThoseOfOneCpuRank) {
  Compound({6, 4, 4}, /*is_slab=*/true).write(folder_.path());
  Keys keys = Compound::potentials.at("tersoff");
  keys.insert(
      keys.end(),
      {"boundary.z='wall'", "wall.z={style='lj93', epsilon=0.3, sigma=3, cutoff=7}",
       "indenter={centre=[0.5, 3, 11], radius=5, k=0.4, velocity=[3, 0, -9]}",
       "group.base={where='z < 2', velocity=[40, 0, 0]}",
       "group.held={where='z > 2 && z < 5', tether=2, force=[0, 0.1, 0], thermostat={temperature=900, axes='yz'}}",
       "group.top.where='z > 5'", "minimise.iterations=3", "statistics.every=4", "profile={axis='z', bins=5, every=4}",
       R"(stage=[{minimise=true, steps=4, group.base.frozen=true},
                 {steps=12, dt=0.002, thermostat={temperature=300, damping=0.02, group="top", axes="xy"}}])"});
  expect_one_outcome(Compound::case_text, keys, 16);
}

TEST_F(LoadedRuns, WithAChangingBoxAreThoseOfOneCpuRank) {
  Compound({6, 4, 4}).write(folder_.path());
  Keys keys = Compound::potentials.at("sw");
  keys.insert(keys.end(), {"minimise={iterations=3, cell='flexible'}", "statistics.every=2", R"(stage=[
      {minimise=true, deform.strain={yy=0.01, xy=0.01}, steps=4, barostat={pressure=[0, 0, 1e3, 0, 1e3, 0], damping=0.1, axes="xz"}},
      {steps=10, deform={rate={yz=20, xx=1}, every=2}, thermostat.temperature=300, barostat={pressure=0, damping=0.1}}])"});

  expect_one_outcome(Compound::case_text, keys, 14);
}

TEST_F(LoadingLaws, TransportCoefficientsDoNotDependOnADrift) {
  std::vector<io::Row> results;
  for (const double drift : {0, 5}) {
    Compound compound({4, 4, 4});
    for (io::AtomRecord& atom : compound.atoms) atom.velocity[0] += drift;
    compound.write(folder_.path());
    Keys keys = Compound::potentials.at("sw");
    keys.insert(keys.end(),
                {"viscosity={every=1, window=0.008}", "conductivity={every=1, window=0.008}", "time.steps=20"});
    with_run({}, Compound::case_text, keys, [&](MdRun& run) {
      run.take_steps(20);
      results.push_back(run.results());
    });
  }
  for (const char* name : {"viscosity", "conductivity"})
    EXPECT_NEAR(value_of(results[1], name) / value_of(results[0], name), 1, 1e-9) << name;
}

TEST_F(LoadedRuns, WithFrozenMoleculesAreThoseOfOneCpuRank) {
  expect_one_outcome(water,
                     {"group.some={where='z < 3', frozen=true}", "group.o.types=[1]",
                      "profile={axis='z', bins=2, every=2}", "barostat.pressure=1"},
                     4);
}

TEST_F(LoadedRuns, HaveTheTransportCoefficientsOfOneCpuRank) {
  Compound({4, 4, 4}).write(folder_.path());
  Keys keys = Compound::potentials.at("formula");
  keys.insert(keys.end(), {"viscosity={every=1, window=0.008}", "conductivity={every=1, window=0.008}",
                           "surface_tension.axis='z'", "statistics.every=3", "time.steps=10"});
  expect_one_outcome(Compound::case_text, keys, 10);
}

}  // namespace
}  // namespace a2::test
