// Exact solutions and laws for boundaries, implicit diffusion, scalars and forces.
#include <fmt/core.h>

#include <numeric>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using FlowTerms = OnDevice;
const Suite flow_terms_suite("FlowTerms", {.one_order = true});

std::vector<double> sampled(const flow::Grid& grid, int field, const std::function<double(const Xyz&)>& function) {
  return flow::tabulate({function, {true, true, true}}, flow::lattice_of(grid, field, grid.whole())).values;
}

/// The volume mean of values at the cells' centres.
double volume_mean(const flow::Grid& grid, const std::vector<double>& values) {
  double sum = 0;
  for (Index n = 0; n < grid.cells(); ++n) sum += values[n] * grid.z.width(n / grid.plane_cells());
  return sum / grid.z.length() / static_cast<double>(grid.plane_cells());
}

std::vector<double> product(std::vector<double> a, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), std::multiplies());
  return a;
}

TEST_F(FlowTerms, ImplicitDiffusionDoesNotRingAfterAnAbruptStart) {
  constexpr std::string_view conduction = R"toml(
    domain = { size = [1, 1, 1], cells = [1, 1, 32] }
    boundary.z = "wall"
    flow.viscosity = 1
    scalar.heat = { diffusivity = 1, z_low = { value = 1 }, z_high = { value = 0 } }
    time = { end = 10, implicit_z = true }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation slab(context, conduction);
    slab.run_to(10);
    EXPECT_LT(largest_difference(slab.array("heat"), sampled(slab.grid(), -1, [](const Xyz& at) { return 1 - at[2]; })),
              1e-9);
  });
}

TEST_F(FlowTerms, TheStepKeepsUpWithAStratificationThatASourceBuilds) {
  // It is stable, so the faint disturbance cannot gain energy from it.
  constexpr std::string_view warming = R"toml(
    domain = { size = [1, 1, 1], cells = [6, 1, 8] }
    boundary.z = "wall"
    flow.viscosity = 1e-5
    time.end = 60
    [scalar.heat]
    diffusivity = 1e-5
    buoyancy = [0, 0, 1]
    source = "0.01 * (z - 0.5)"
    initial = "1e-6 * sin(2 * pi * x) * sin(pi * z)"
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation layer(context, warming);
    layer.run_to(60);
    EXPECT_LT(layer.profiles().kinetic_energy(), 1e-10);
    EXPECT_LT(layer.solver().clock().dt * std::sqrt(0.01 * 60), flow::rk3_advective_limit);
  });
}

TEST_F(FlowTerms, FreeSlipFacesAreMirrors) {
  constexpr std::string_view vortex = R"toml(
    flow.viscosity = 0.01
    initial = { u = "sin(x) * cos(y) * cos(z)", v = "-cos(x) * sin(y) * cos(z)" }
    time.dt = 0.1
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation whole(context, vortex, {R"(domain={size=["2*pi","2*pi","2*pi"], cells=[14,12,10]})"});
    Simulation eighth(context, vortex,
                      {R"(domain={size=["pi","pi","pi"], cells=[7,6,5]})",
                       R"(boundary={x="free-slip", y="free-slip", z="free-slip"})"});
    whole.take_steps(20);
    eighth.take_steps(20);
    for (int component = 0; component < 3; ++component) {
      const std::vector<double> values = whole.transported(component);
      std::vector<double> corner(210);
      for (int n = 0; n < 7 * 6 * 5; ++n) corner[n] = values[(n / 42 * 12 + n / 7 % 6) * 14 + n % 7];
      EXPECT_LT(largest_difference(eighth.transported(component), corner), 1e-13);
    }
  });
}

TEST_F(FlowTerms, SuctionMakesAnExponentialLayer) {
  // Fluid enters at the top and leaves through the floor, so u and a scalar both rise as 1 - exp(-z / diffusivity).
  constexpr std::string_view layer = R"toml(
    domain.size = [1, 1, 1]
    boundary.z_low = { type = "inflow", velocity = [0, 0, -1] }
    boundary.z_high = { type = "inflow", velocity = ["1 - exp(-4)", 0, -1] }
    flow.viscosity = 0.25
    scalar.heat = { diffusivity = 0.5, z_high = { value = "1 - exp(-2)" } }
    time = { implicit_z = true, cfl = 0.5, end = 6 }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    const auto errors = [&](int cells) {
      Simulation flow(context, layer, {fmt::format("domain.cells=[1,1,{}]", cells)});
      flow.run_to(6);
      const auto error = [&](const char* name, double rate) {
        return largest_difference(flow.array(name), sampled(flow.grid(), flow::at_centres, [=](const Xyz& at) {
                                    return 1 - std::exp(-rate * at[2]);
                                  }));
      };
      return std::array{error("u", 4), error("heat", 2)};
    };
    const std::array coarse = errors(16);
    const std::array fine = errors(32);
    for (const int n : {0, 1}) EXPECT_NEAR(std::log2(coarse[n] / fine[n]), 2, 0.1);  // The next term is 4 dz / 3.
  });
}

TEST_F(FlowTerms, AVortexAndItsDyeLeaveThroughAnOutflow) {
  constexpr std::string_view stream = R"toml(
    domain = { size = [3, 1, 2], cells = [48, 1, 32] }
    boundary = { x_low = { type = "inflow", velocity = [1, 0, 0] }, x_high = "outflow", z = "free-slip" }
    flow.viscosity = 1e-3
    initial.u = "1 + 2 * (z - 1) * exp(-12 * ((x - 2)^2 + (z - 1)^2))"
    initial.w = "-2 * (x - 2) * exp(-12 * ((x - 2)^2 + (z - 1)^2))"
    scalar.dye = { diffusivity = 1e-3, initial = "exp(-12 * ((x - 2)^2 + (z - 1)^2))" }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, stream);
    const auto content = [&](const char* name) {
      return volume_mean(flow.grid(), product(flow.array(name), flow.array(name)));
    };
    const std::array before{content("w"), content("dye")};
    flow.run_to(2.5);
    EXPECT_LT(content("w"), 0.01 * before[0]);  // What is reflected stays behind, as waves two cells long.
    EXPECT_LT(content("dye"), 0.01 * before[1]);
    const std::vector<double> leaving = flow.array("x_high_u");
    EXPECT_NEAR(std::reduce(leaving.begin(), leaving.end()) / 32, 1, 1e-14);
  });
}

TEST_F(FlowTerms, ImplicitDiffusionIsOfSecondOrderInTime) {
  constexpr std::string_view channel = R"toml(
    domain = { size = [4, 3, 2], cells = [6, 5, 10], stretch = 1 }
    boundary = { y = "wall", z = "wall" }
    flow = { viscosity = 0.05, bulk_velocity = 1 }
    initial = { u = "sin(pi * y / 3) * z * (2 - z)", w = "sin(pi * x / 2) * z * (2 - z)" }
    scalar.heat = { diffusivity = 0.1, buoyancy = [0, 0, 1], z_low = { value = 1 }, z_high = { flux = -0.1 } }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation start(context, channel, {"time.dt=0.01"});
    start.take_steps(10);
    const auto after = [&](int steps, bool is_implicit) {
      Simulation flow(context, channel, start,
                      {fmt::format("time={{dt={}, implicit_z={}}}", 0.4 / steps, is_implicit)});
      flow.take_steps(steps);
      std::vector<double> values = flow.velocity();
      std::ranges::copy(flow.array("heat"), std::back_inserter(values));
      return values;
    };
    const std::vector<double> explicitly = after(160, false);
    const double order =
        std::log2(largest_difference(after(20, true), explicitly) / largest_difference(after(40, true), explicitly));
    fmt::print("order {:.3f}\n", order);
    EXPECT_NEAR(order, 2, 0.15);
  });
}

TEST_F(FlowTerms, WithImplicitDiffusionASteadyFlowDoesNotDependOnDt) {
  constexpr std::string_view cavity = R"toml(
    domain = { size = [1, 1, 1], cells = [1, 6, 16], stretch = 2 }
    boundary = { y = "wall", z = "wall", z_high = { velocity = [0, 1, 0] } }
    flow = { viscosity = 0.1, bulk_velocity = 1 }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, cavity, {"time={implicit_z=true, dt=0.02}"});
    flow.run_to(12);
    Simulation explicitly(context, cavity, flow);
    EXPECT_GT(0.02 / explicitly.solver().limits().max_dt, 25);
    explicitly.take_steps(50);
    EXPECT_LT(largest_difference(explicitly.velocity(), flow.velocity()), 1e-8);
  });
}

TEST_F(FlowTerms, AClosedBoxGainsWhatItsSourceAndItsWallsGive) {
  constexpr std::string_view box = R"toml(
    domain = { size = [2, 1, 4], cells = [7, 5, 9], stretch = 1.1 }
    boundary = { x = "wall", y = "free-slip", z = "wall", x_low = { velocity = [0, 1, -1] } }
    flow.viscosity = 0.01
    time.end = 1
    les.model = "wale"
    [scalar.heat]
    diffusivity = 0.02
    source = "x"
    buoyancy = [0.2, 0, 1]
    x_high.flux = 0.6
    y_low.flux = "x - 0.75"
    z_high.flux = -2
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    for (const char* scheme : {"time.implicit_z=false", "time.implicit_z=true"}) {
      Simulation flow(context, box, {scheme});
      flow.run_to(1);
      EXPECT_NEAR(volume_mean(flow.grid(), flow.array("heat")), 1 + 0.6 / 2 + 0.25 / 1 - 2.0 / 4, 1e-13);
    }
  });
}

TEST_F(FlowTerms, BuoyancyTurnsPotentialEnergyIntoKineticWithoutLoss) {
  constexpr std::string_view tank = R"toml(
    domain = { size = [2, 1, 1], cells = [9, 6, 10], stretch = 1 }
    boundary = { x = "free-slip", z = "free-slip" }
    flow.viscosity = 0
    time.dt = 0.002
    scalar.heat = { diffusivity = 0, initial = "sin(2 * x + 2 * pi * y) - z", buoyancy = [1, 0, 3] }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, tank);
    const flow::Grid& grid = flow.grid();
    const std::vector<double> lift = sampled(grid, -1, [](const Xyz& at) { return at[0] + 3 * at[2]; });
    const auto potential = [&] { return -volume_mean(grid, product(flow.array("heat"), lift)); };
    const auto variance = [&] { return volume_mean(grid, product(flow.array("heat"), flow.array("heat"))); };
    const std::array before{potential(), variance()};
    flow.take_steps(100);
    const double kinetic = flow.profiles().kinetic_energy();
    EXPECT_GT(kinetic, 0.01);
    EXPECT_NEAR(potential() + kinetic, before[0], 1e-8);  // The time error, of order dt^3.
    EXPECT_NEAR(variance(), before[1], 1e-8);
  });
}

TEST_F(FlowTerms, AStratifiedFluidAtRestTakesStableSteps) {
  constexpr std::string_view ocean = R"toml(
    domain = { size = [1, 1, 1], cells = [8, 1, 8] }
    boundary.z = "free-slip"
    flow.viscosity = 0
    scalar.heat = { diffusivity = 0, initial = "100 * z + 1e-6 * sin(2 * pi * x) * sin(pi * z)", buoyancy = [0, 0, 1] }
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, ocean);
    flow.take_steps(100);
    EXPECT_LT(flow.profiles().kinetic_energy(), 1e-12 / 100 / 8);  // What the disturbance holds: <s'^2> / 2 N^2.
  });
}

TEST_F(FlowTerms, AForceFieldDrivesKolmogorovFlow) {
  constexpr std::string_view box = R"toml(
    domain = { size = ["2*pi", "2*pi", "2*pi"], cells = [8, 6, 10] }
    flow.viscosity = 1
    time.end = 25
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    for (int component = 0; component < 3; ++component) {
      const int across = (component + 2) % 3;
      std::array<std::string, 3> force{"0", "0", "0"};
      force[component] = fmt::format("\"sin({})\"", "xyz"[across]);
      Simulation flow(context, box, {fmt::format("flow.body_force=[{},{},{}]", force[0], force[1], force[2])});
      flow.run_to(25);
      const double width = flow.grid().axis(across).width(0);
      const double decay = std::pow(2 * std::sin(width / 2) / width, 2);
      const auto steady = [&](const Xyz& at) { return std::sin(at[across]) / decay; };
      EXPECT_LT(largest_difference(flow.transported(component), sampled(flow.grid(), component, steady)), 1e-9);
    }
  });
}

}  // namespace
}  // namespace a2::test
