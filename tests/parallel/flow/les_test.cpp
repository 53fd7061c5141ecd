#include <fmt/core.h>

#include <numeric>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Les = OnDevice;

double eddy_viscosity_at(comm::ParallelContext& context, Simulation& flow, int i, int j, int k) {
  return flow.solver().visit([&](const auto& backend) -> double {
    return download(context.device(), &backend.slab().eddy_viscosity.at(i, j, k), 1).front();
  });
}

/// Inflows on every face hold a linear field as it is. Cells are 0.1 by 0.2 by 0.4, so their mean size is 0.2.
double eddy_viscosity_of(comm::ParallelContext& context, const char* model,
                         const std::array<const char*, 3>& velocity) {
  const std::string face = fmt::format(R"({{ type = "inflow", velocity = ["{} + 5", "{} + 6", "{} + 7"] }})",
                                       velocity[0], velocity[1], velocity[2]);
  Simulation flow(context, fmt::format(R"(
    domain = {{ size = [0.5, 1, 2], cells = [5, 5, 5] }}
    boundary = {{ x = {0}, y = {0}, z = {0} }}
    flow.viscosity = 0
    initial = {{ u = "{1} + 5", v = "{2} + 6", w = "{3} + 7" }}
    les = {{ model = "{4}", constant = 1 }})",
                                       face, velocity[0], velocity[1], velocity[2], model));
  return eddy_viscosity_at(context, flow, 2, 2, 2);
}

TEST_F(Les, VremansViscosityInSimpleStrains) {
  with_context({}, [](comm::ParallelContext& context) {
    const auto viscosity = [&](std::array<const char*, 3> velocity) {
      return eddy_viscosity_of(context, "vreman", velocity);
    };
    EXPECT_NEAR(viscosity({"3*z", "0", "0"}), 0, 1e-13);
    // Plane strain and rotation at the rate a: B = (a^2 d1 d2)^2, and |g|^2 = 2 a^2.
    EXPECT_NEAR(viscosity({"3*x", "-3*y", "0"}), 3 * 0.1 * 0.2 / std::sqrt(2), 1e-13);
    EXPECT_NEAR(viscosity({"0", "-3*z", "3*y"}), 3 * 0.2 * 0.4 / std::sqrt(2), 1e-13);
    // Axisymmetric: beta = diag(0.01, 0.04, 0.64), and |g|^2 = 6.
    EXPECT_NEAR(viscosity({"x", "y", "-2*z"}), std::sqrt((0.01 * 0.04 + 0.04 * 0.64 + 0.64 * 0.01) / 6), 1e-13);
  });
}

TEST_F(Les, WalesViscosityInSimpleStrains) {
  with_context({}, [](comm::ParallelContext& context) {
    const auto viscosity = [&](std::array<const char*, 3> velocity) {
      return eddy_viscosity_of(context, "wale", velocity);
    };
    const auto expected = [](double s2, double d2) {
      return 0.04 * std::pow(d2, 1.5) / (std::pow(s2, 2.5) + std::pow(d2, 1.25));
    };
    EXPECT_NEAR(viscosity({"0", "3*x", "0"}), 0, 1e-13);
    // g g is diag(9, 9, 0) in plane strain, minus that in rotation, and diag(1, 1, 4) when axisymmetric.
    EXPECT_NEAR(viscosity({"3*x", "-3*y", "0"}), expected(18, 54), 1e-13);
    EXPECT_NEAR(viscosity({"3*z", "0", "-3*x"}), expected(0, 54), 1e-13);
    EXPECT_NEAR(viscosity({"x", "y", "-2*z"}), expected(6, 6), 1e-13);
  });
}

TEST_F(Les, TheSubgridStressDrainsWhatTheStrainImplies) {
  // In a Taylor-Green cell the shear vanishes and S:S = 2 (cos x cos y)^2. A scalar cos x loses nu_t sin^2 x / Pr.
  constexpr int cells = 48;
  constexpr double dt = 1e-4;
  constexpr std::string_view vortex = R"toml(
    domain = { size = ["2*pi", "2*pi", 1], cells = [48, 48, 1] }
    flow.viscosity = 0
    initial = { u = "sin(x) * cos(y)", v = "-cos(x) * sin(y)" }
    les = { constant = 1, prandtl = 0.5 }
    scalar.dye = { diffusivity = 0, initial = "cos(x)" }
    time.dt = 1e-4
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, vortex);
    double of_velocity = 0;
    double of_dye = 0;
    for (int n = 0; n < cells * cells; ++n) {
      const double x = flow.grid().x.centre(n % cells);
      const double viscosity = eddy_viscosity_at(context, flow, n % cells, n / cells, 0) / (cells * cells);
      of_velocity += 4 * viscosity * std::pow(std::cos(x) * std::cos(flow.grid().y.centre(n / cells)), 2);
      of_dye += viscosity / 0.5 * std::pow(std::sin(x), 2);
    }
    const double before = flow.profiles().kinetic_energy();
    flow.take_steps(1);
    const std::vector<double> dye = flow.array("dye");
    const double half_variance = std::inner_product(dye.begin(), dye.end(), dye.begin(), 0.0) / 2 / (cells * cells);
    EXPECT_NEAR((before - flow.profiles().kinetic_energy()) / dt / of_velocity, 1, 0.01);  // dx^2 is 0.017.
    EXPECT_NEAR((0.25 - half_variance) / dt / of_dye, 1, 0.01);
  });
}

TEST_F(Les, AStrongEddyViscosityShortensTheStep) {
  constexpr std::string_view box = R"toml(
    domain = { size = [1, 1, 1], cells = [8, 8, 8] }
    flow.viscosity = 0
    initial = { u = "sin(40 * y + 70 * z^2)", v = "sin(50 * x^2 + 30 * z)", w = "sin(60 * x * y)" }
    les.constant = 5
  )toml";
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation flow(context, box);
    for (int step = 0; step < 20; ++step) {
      const double before = flow.profiles().kinetic_energy();
      flow.take_steps(1);
      ASSERT_LT(flow.profiles().kinetic_energy(), before);
    }
  });
}

TEST_F(Les, AModelledWallBrakesAsTheLawOfTheWallSays) {
  // The third centre is 0.25 from each wall, and the fluid slips over them at (0.6, 0.8).
  constexpr std::string_view channel = R"toml(
    domain = { size = [1, 1, 1], cells = [2, 2, 10] }
    boundary.z = { type = "wall", velocity = [0.4, 0, 0] }
    initial = { u = 1, v = 0.8 }
    les.wall_model = "equilibrium"
    time.dt = 1e-6
  )toml";
  // Pairs of y+ and u+: in the sublayer, from Spalding's formula, and far into the log layer.
  const auto spalding = [](double u) {
    const double x = 0.41 * u;
    return std::pair{u + std::exp(-0.41 * 5.2) * (std::exp(x) - 1 - x - x * x / 2 - x * x * x / 6), u};
  };
  with_context({}, [&](comm::ParallelContext& context) {
    for (const auto& [y_plus, u_plus] : {std::pair{0.5, 0.5}, spalding(5), spalding(9), spalding(14), spalding(20),
                                         std::pair{1e8, std::log(1e8) / 0.41 + 5.2}}) {
      Simulation flow(context, channel, {fmt::format("flow.viscosity={}", 0.25 / u_plus / y_plus)});
      flow.take_steps(1);
      const auto braking = [&, speed = u_plus](int component, double before) {
        const std::vector<double> values = flow.transported(component);
        return (before - std::reduce(values.begin(), values.end()) / 40) / 1e-6 * speed * speed / 2;
      };
      EXPECT_NEAR(braking(0, 1), 0.6, 1e-4) << y_plus;
      EXPECT_NEAR(braking(1, 0.8), 0.8, 1e-4) << y_plus;
    }
  });
}

}  // namespace
}  // namespace a2::test
