// What a flow conserves beside solids, and what they must not change.
#include <fmt/core.h>

#include <map>

#include "kernels/flow/solids/geometry/list_builder.hpp"
#include "tests/parallel/solids/measures.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using SolidBalances = OnDevice;
const Suite solid_balances_suite("SolidBalances", {.devices = Devices::cpu});

// They overlap, cross periodic faces, and one spins.
constexpr const char* bodies = R"(
domain = { size = [2, 1.5, 1.7], cells = [20, 12, 15], stretch = { x = 0.5, z = 0.7 } }
flow.viscosity = 0.1
[[solid]]
inside = "(x - 0.2)^2 + (y - 0.7)^2 + (z - 0.1)^2 < 0.2"
[[solid]]
inside = "abs(x - 0.6) < 0.33 && abs(y - 0.5) < 0.3 && abs(z - 0.4) < 0.21"
[[solid]]
inside = "(x - 1.4)^2 + (y - 1)^2 + (z - 1.1)^2 < 0.15"
velocity = ["1 - y", "x - 1.4", 0]
)";

double total_force(const flow::FlowAnalysis& analysis, int axis) {
  double total = 0;
  for (const flow::SolidLoad& load : analysis.solid_loads) total += load.force[axis];
  return total;
}

TEST_F(SolidBalances, TheSteadyForcesOnSolidsBalanceTheForceOnTheFluid) {
  for (const char* variant : {"time.implicit_z=false", "time.implicit_z=true", "les.constant=0.3"}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation driven(context, bodies, {"flow.body_force=[1, -0.5, 0.25]", variant});
      driven.run_to(30);
      const flow::FlowAnalysis analysis = driven.analysis();
      double worst = 0;
      for (int axis = 0; axis < 3; ++axis) {
        worst =
            std::max(worst, std::abs(total_force(analysis, axis) / analysis.fluid.volume - Xyz{1, -0.5, 0.25}[axis]));
      }
      fmt::print("{}: imbalance {:.1e}, leak {:.1e}\n", variant, worst, analysis.fluid.leak);
      EXPECT_LT(worst, 1e-7) << variant;
    });
  }
}

TEST_F(SolidBalances, AHeldFlowRateIsTheFluidsAndItsGradientBalancesTheForces) {
  for (const char* variant : {"time.implicit_z=false", "time.implicit_z=true"}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation held(context, bodies, {"flow.bulk_velocity=0.7", variant});
      held.run_to(30);
      const flow::FlowAnalysis analysis = held.analysis();
      EXPECT_NEAR(analysis.profiles.bulk_velocity().u, 0.7, 1e-13);
      EXPECT_NEAR(total_force(analysis, 0) / (analysis.driving_force * analysis.fluid.volume), 1, 1e-7);
    });
  }
}

TEST_F(SolidBalances, TheDrivingPowerIsDissipated) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation pipe(context, R"(
domain = { size = [1, 2.2, 2.2], cells = [1, 20, 20] }
flow = { viscosity = 1, body_force = [4, 0, 0] }
solid = [{ inside = "(y - 1.113)^2 + 1.3 * (z - 1.087)^2 > 1" }]
)");
    pipe.run_to(5);
    const flow::FlowAnalysis analysis = pipe.analysis();
    EXPECT_NEAR(analysis.gradients->dissipation() / (4 * analysis.profiles.bulk_velocity().u), 1, 1e-9);
  });
}

// A pulsating stream must pass a wall, two cells thick, through a gap of a fifth of the channel. Steps block part of
// the inflow and the outflow too.
TEST_F(SolidBalances, NextToNothingLeaksThroughAnOrificePlateInAnUnsteadyFlow) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation orifice(context, R"x(
domain = { size = [4, 1, 1], cells = [120, 1, 30] }
boundary = { x_low = { type = "inflow", velocity = ["1 + 0.5 * sin(4*t)", 0, 0] }, x_high = "outflow", z = "wall" }
flow.viscosity = 0.01
time.end = 3
solid = [{ inside = "abs(x - 1.5) < 0.035 && z > 0.2" }, { inside = "x < 0.5 && z > 0.8" }, { inside = "x > 3.7 && z < 0.3" }]
)x");
    double worst = 0;
    for (int tenth = 1; tenth <= 30; ++tenth) {
      orifice.run_to(0.1 * tenth - 1e-9);
      const double rate = 0.8 * (1 + 0.5 * std::sin(4 * orifice.solver().clock().time));
      const std::vector<double> u = orifice.transported(0);
      double through_plate = 0;
      for (Index k = 6; k < 30; ++k) through_plate += u[k * 120 + 45] / 30;
      worst = std::max(worst, std::abs(through_plate) / rate);
      for (const Index column : {0, 30, 45, 80}) EXPECT_NEAR(flow_rate_at(orifice, column), rate, 1e-12);
    }
    fmt::print("largest leak {:.1e} of the flow rate\n", worst);
    EXPECT_LT(worst, 1e-3);
  });
}

TEST_F(SolidBalances, AnInflowFillsTheTrueWidthOfASlot) {
  for (const double half_width : {0.14, 0.141, 0.15}) {
    for (const char* speed : {"1", "1 + t"}) {
      with_context({}, [&](comm::ParallelContext& context) {
        Simulation jet(context, fmt::format(R"x(
domain = {{ size = [2, 1, 1], cells = [16, 1, 32] }}
boundary = {{ x_low = {{ type = "inflow", velocity = ["{}", 0, 0] }}, x_high = "outflow", z = "wall" }}
flow.viscosity = 0.05
time.end = 1
solid = [{{ inside = "x < 0.5 && abs(z - 0.5) > {}" }}])x",
                                            speed, half_width));
        jet.take_steps(5);
        const double now = speed[1] == 0 ? 1 : 1 + jet.solver().clock().time;
        EXPECT_NEAR(flow_rate_at(jet, 12), 2 * half_width * now, 1e-9);
      });
    }
  }
}

TEST_F(SolidBalances, GravityLeavesAFluidAtRestFromTheStart) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation still(context, R"(
domain = { size = [2, 1, 2], cells = [32, 1, 32] }
boundary.z = "wall"
flow = { viscosity = 0.01, body_force = [0, 0, -10] }
solid = [{ inside = "(x - 1)^2 + (z - 1)^2 < 0.2" }]
)");
    for (int tens = 0; tens < 10; ++tens) {
      still.take_steps(10);
      EXPECT_LT(still.profiles().kinetic_energy(), 1e-8);
    }
  });
}

TEST_F(SolidBalances, AWheelOnTheGroundAndASurfaceThatStretchesLeaveTheFluidSolenoidal) {
  for (
      const char* solid :
      {R"x({ inside = "(x - 1.03)^2 + (z - 0.4)^2 < 0.25", velocity = ["(z - 0.4) * cos(t)", 0, "(1.03 - x) * cos(t)"] })x",
       R"x({ inside = "z < 0.317", velocity = ["sin(pi * x)", 0, 0] })x"}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation stirred(context, fmt::format(R"(
domain = {{ size = [2, 1, 2], cells = [32, 1, 32] }}
boundary.z = "wall"
flow.viscosity = 0.05
time.end = 5
solid = [{}])",
                                              solid));
      stirred.run_to(5);
      const flow::FlowAnalysis analysis = stirred.analysis();
      EXPECT_LT(analysis.profiles.max_divergence(), 1e-12);
      EXPECT_GT(analysis.profiles.kinetic_energy(), 1e-4);
    });
  }
}

/// The sum of a scalar times each cell's capacity, which for a thin cut cell is more than its volume.
double heat_in(Simulation& flow, int scalar) {
  const auto [x, z] = flow.grid().whole();
  const flow::ImmersedGrid grid(flow.model(), {x, {0, flow.grid().y.cells()}, z});
  const flow::HostLists lists = flow.solver().visit(
      [&](const auto& backend) { return build_lists(grid, backend.slab(), backend.slab().velocity.strides); });
  std::map<flow::GridPoint, double> capacities;
  for (const flow::ScalarCell& cell : lists.scalar_cells.items)
    capacities[{cell.i, cell.j, cell.k}] = cell.inv_capacity > 0 ? 1 / cell.inv_capacity : 0;

  const std::vector<double> values = flow.transported(flow::first_scalar + scalar);
  auto value = values.begin();
  double heat = 0;
  grid.for_each_cell([&](const flow::GridPoint& cell) {
    const double capacity =
        capacities.try_emplace(cell, grid.is_solid(flow::centre_lattice, cell) ? 0 : 1).first->second;
    heat += *value++ * capacity * grid.volume(flow::centre_lattice, cell);
  });
  return heat;
}

TEST_F(SolidBalances, AUniformScalarStaysSoAndInsulatedSolidsKeepTheHeatIn) {
  for (const char* variant : {"time.implicit_z=false", "time.implicit_z=true"}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation mixing(context, bodies,
                        {"flow.bulk_velocity=1", "scalar.A={diffusivity=0.05, initial=300}",
                         "scalar.B={diffusivity=0.05, initial=\"x > 1\"}", variant});
      const double heat = heat_in(mixing, 1);
      mixing.run_to(20);
      EXPECT_LT(largest_error(mixing, 3, [](double, double, double) { return 300; }), 1e-10);
      EXPECT_NEAR(heat_in(mixing, 1) / heat, 1, 1e-4);  // Cut cells trade exactness here for the line above.
    });
  }
}

TEST_F(SolidBalances, ASurfaceNextToAPointLeavesTheStepAndTheSolutionAlone) {
  std::vector<double> steps;
  for (const double gap : {0.5, 1e-3, 2e-4, 1e-9, 0.0}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation channel(context, fmt::format(R"(
domain = {{ size = [1, 1, 2], cells = [4, 1, 20] }}
flow = {{ viscosity = 1, body_force = [1, 0, 0] }}
scalar.T = {{ diffusivity = 1, source = 1 }}
solid = [{{ inside = "abs(z - 1) > 0.75 + 0.1 * {}", scalar.T.value = 0 }}])",
                                              gap));
      channel.run_to(3);
      steps.push_back(channel.solver().clock().allowed_dt);
      const auto parabola = [&](double, double, double z) {
        return std::max(0.0, std::pow(0.75 + 0.1 * gap, 2) - std::pow(z - 1, 2)) / 2;
      };
      for (const int field : {0, 3}) EXPECT_LT(largest_error(channel, field, parabola), 0.01 / 8 * 1.01);  // h^2 / 8.
    });
  }
  EXPECT_EQ(std::ranges::min(steps), std::ranges::max(steps));
}

// Some of these radii leave a cell one open face, whose point all but touches the surface.
TEST_F(SolidBalances, ASurfaceNextToAPointLeavesTheLoadsAlone) {
  for (const double radius : {0.206, 0.3041}) {
    std::vector<flow::SolidLoad> loads;
    for (const double change : {0.0, -0.005}) {
      with_context({}, [&](comm::ParallelContext& context) {
        Simulation array(context, fmt::format(R"(
domain = {{ size = [1, 1, 1], cells = [10, 1, 10] }}
flow = {{ viscosity = 0.1, body_force = [1, 0, 0] }}
solid = [{{ inside = "(x - 0.5)^2 + (z - 0.5)^2 < {}^2" }}])",
                                              radius + change));
        array.run_to(12);
        loads.push_back(array.analysis().solid_loads[0]);
        EXPECT_NEAR(loads.back().force[0] / array.analysis().fluid.volume, 1, 1e-6) << radius;
      });
    }
    EXPECT_NEAR(loads[0].wall_stress / loads[1].wall_stress, 1, 0.1) << radius;
  }
}

TEST_F(SolidBalances, ABodyAcrossPeriodicFacesFeelsWhatOneInTheMiddleDoes) {
  std::vector<std::vector<double>> loads;
  for (const Xyz& centre : {Xyz{1.03, 0.98, 1.01}, Xyz{0.03, 1.855, 0.135}}) {
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation spinning(context, fmt::format(R"(
domain = {{ size = [2, 2, 2], cells = [16, 16, 16] }}
flow = {{ viscosity = 0.05, bulk_velocity = 1 }}
solid = [{{ inside = "(x - {0})^2 + (y - {1})^2 + (z - {2})^2 < 0.3", velocity = ["z - {2}", 0, "{0} - x"] }}]
)",
                                               centre[0], centre[1], centre[2]));
      spinning.take_steps(30);
      const auto members = as_doubles(spinning.analysis().solid_loads[0]);
      loads.emplace_back(members.begin(), members.end());
    });
  }
  EXPECT_LT(largest_difference(loads[0], loads[1]), 1e-6);  // The normals are found to a millionth.
  EXPECT_GT(loads[0][2], 0.1);                              // The Magnus force.
}

}  // namespace
}  // namespace a2::test
