// Flows and scalars beside solids converge to their exact solutions. Errors are the largest at any point in the fluid,
// which is the norm that a surface's steps would spoil first.
#include <fmt/core.h>

#include <complex>
#include <numbers>

#include "tests/parallel/solids/measures.hpp"

namespace a2::test {
namespace {

using std::numbers::pi;

using ExactSolids = OnDevice;
const Suite exact_solids_suite("ExactSolids", {.devices = Devices::cpu});

/// The order from a grid and one four times finer. A single halving would show where the surface happens to lie.
void expect_second_order(const std::string& what, int cells, const std::function<double(int)>& error_with) {
  const double coarse = error_with(cells);
  const double fine = error_with(4 * cells);
  fmt::print("{}: errors {:.2e} and {:.2e}, order {:.2f}\n", what, coarse, fine, std::log2(coarse / fine) / 2);
  EXPECT_GT(std::log2(coarse / fine) / 2, 1.8) << what;
}

void expect_poiseuille_flow(const std::string& what, double side, double y0, double z0, const std::string& more) {
  with_context({}, [&](comm::ParallelContext& context) {
    expect_second_order(what, 12, [&](int cells) {
      Simulation pipe(context, fmt::format(R"x(
domain = {{ size = [1, {0}, {0}], cells = [1, {1}, {1}] }}
flow = {{ viscosity = 1, body_force = [4, 0, 0] }}
solid = [{{ inside = "(y - {2})^2 + (z - {3})^2 > 1" }}]
initial.u = "max(0, 1 - (y - {2})^2 - (z - {3})^2)"
{4})x",
                                           side, cells, y0, z0, more));
      pipe.run_to(1.2);  // The error has then come within a thousandth of its steady value.
      EXPECT_NEAR(pipe.analysis().solid_loads[0].force[0] / (4 * pi), 1, 2.0 / (cells * cells));
      return largest_error(pipe, 0, [&](double, double y, double z) {
        return std::max(0.0, 1 - std::pow(y - y0, 2) - std::pow(z - z0, 2));
      });
    });
  });
}

TEST_F(ExactSolids, LaminarPipe) {
  expect_poiseuille_flow("pipe", 2.2, 1.113, 1.087, "");
  expect_poiseuille_flow("implicit pipe", 2.2, 1.113, 1.087, "time.implicit_z = true");
}

// The wall then passes between neighbouring points in the fluid, or between one and the boundary.
TEST_F(ExactSolids, LaminarPipeThatFillsItsBox) {
  expect_poiseuille_flow("pipe at periodic faces", 2, 1, 1, "");
  expect_poiseuille_flow("pipe at walls", 2, 1, 1, R"(boundary = { y = "wall", z = "free-slip" })");
}

std::string annulus(int cells, const std::string& inner, const std::string& outer, const std::string& more = "") {
  return fmt::format(R"(
parameters = {{ X = "x - 1.113", Z = "z - 1.087" }}
solid = [{{ inside = "X^2 + Z^2 < 0.25", {1} }}, {{ inside = "X^2 + Z^2 > 1", centre = [1.113, 0.5, 1.087], {2} }}]
flow.viscosity = 0.1
domain.size = [2.2, 1, 2.2]
domain.cells = [{0}, 1, {0}]
{3})",
                     cells, inner, outer, more);
}

/// A function of the radius, between the cylinders.
double in_annulus(double x, double z, const std::function<double(double)>& of_radius) {
  const double r = std::hypot(x - 1.113, z - 1.087);
  return r > 0.5 && r < 1 ? of_radius(r) : NAN;
}

// Where a surface nearly follows a grid line, the largest error has a factor of log h. So that norm has an order of
// 1.85 or so, with a scatter of 0.2 from one pair of grids to another, and the second grid is judged by its rms.
TEST_F(ExactSolids, TurningCylinders) {
  for (const std::string more : {"", "domain.stretch = { x = 0.6, z = 0.8 }\ntime.implicit_z = true"}) {
    const auto norm = more.empty() ? &Errors::largest : &Errors::rms;
    with_context({}, [&](comm::ParallelContext& context) {
      expect_second_order("turning cylinders", 24, [&](int cells) {
        Simulation couette(context,
                           annulus(cells, R"(velocity = ["-Z", 0, "X"])", R"(velocity = ["Z/2", 0, "-X/2"])", more));
        couette.run_to(3);
        // The angular velocity is A + B / r^2, and the torque 4 pi viscosity B.
        const auto turning = [](double r) { return -1 + 0.5 / (r * r); };
        const flow::FlowAnalysis analysis = couette.analysis();
        EXPECT_NEAR(analysis.solid_loads[0].torque[1] / (0.2 * pi), 1, 0.01);
        EXPECT_NEAR(analysis.solid_loads[1].torque[1] / (0.2 * pi), -1, 0.01);
        EXPECT_NEAR(analysis.solid_loads[0].wall_stress / (0.4 * std::sqrt(8) / pi), 1, 2.0 / cells);
        return std::max(
            errors_of(couette, 0,
                      [&](double x, double, double z) { return -(z - 1.087) * in_annulus(x, z, turning); }).*
                norm,
            errors_of(couette, 2, [&](double x, double, double z) { return (x - 1.113) * in_annulus(x, z, turning); }).*
                norm);
      });
    });
  }
}

std::string slab_under_free_slip(int cells, const std::string& solid, const std::string& more) {
  return fmt::format(R"(
domain = {{ size = [1, 1, 2], cells = [1, 1, {}] }}
boundary.z = "free-slip"
solid = [{{ inside = "z < 0.317", {} }}]
{})",
                     cells, solid, more);
}

TEST_F(ExactSolids, StokesLayerOnASolidThatSlidesToAndFro) {
  for (const bool implicit : {false, true}) {
    with_context({}, [&](comm::ParallelContext& context) {
      expect_second_order("Stokes layer", 40, [&](int cells) {
        Simulation layer(context,
                         slab_under_free_slip(cells, R"x(velocity = ["cos(2*t)", 0, 0])x",
                                              fmt::format(R"x(
flow.viscosity = 0.02
initial.u = "exp(-(z - 0.317) * sqrt(50)) * cos((z - 0.317) * sqrt(50))"
time = {{ end = 2, dt = {}, implicit_z = {} }})x",
                                                          implicit ? 2.0 / cells : 40.0 / (cells * cells), implicit)));
        layer.run_to(2);
        return largest_error(layer, 0, [](double, double, double z) {
          const double depth = (z - 0.317) * std::sqrt(50);
          return depth > 0 ? std::exp(-depth) * std::cos(4 - depth) : NAN;
        });
      });
    });
  }
}

TEST_F(ExactSolids, LoadsOnAStokesLayersSurfaceDoNotDependOnWhereItLiesInACell) {
  for (const double surface : {0.2578, 0.2579, 0.25}) {  // On either side of a centre, and on a face.
    with_context({}, [&](comm::ParallelContext& context) {
      Simulation layer(context, fmt::format(R"x(
parameters.wave = "exp(-10 * (z - {0})) * cos(10 * (z - {0}))"
domain = {{ size = [1, 1, 1.5], cells = [1, 1, 96] }}
boundary.z = "free-slip"
solid = [{{ inside = "z < {0}", velocity = ["cos(2*t)", 0, 0], scalar.T.value = "cos(2*t)" }}]
flow.viscosity = 0.01
initial.u = "wave"
scalar.T = {{ diffusivity = 0.01, initial = "wave" }}
time = {{ end = 4, dt = 0.002 }})x",
                                            surface));
      for (const double time : {2.4, 3.1}) {
        layer.run_to(time);
        const double phase = 2 * layer.solver().clock().time;
        const double flux = 0.1 * (std::cos(phase) - std::sin(phase));
        EXPECT_NEAR(layer.analysis().solid_loads[0].force[0], -flux, 0.002) << surface;
        EXPECT_NEAR(layer.analysis().solid_fluxes[0][0], flux, 0.002) << surface;
      }
    });
  }
}

TEST_F(ExactSolids, AFluidThatMovesAsARigidBodyStressesNoPartOfASurface) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation turning(context, R"(
parameters = { X = "x - 1.113", Z = "z - 1.087" }
domain = { size = [2.2, 1, 2.2], cells = [40, 1, 40] }
flow.viscosity = 10
solid = [{ inside = "X^2 + Z^2 < 0.25 && X < 0", velocity = ["-Z", 0, "X"] },
         { inside = "X^2 + Z^2 < 0.25", velocity = ["-Z", 0, "X"] },
         { inside = "X^2 + Z^2 > 1", velocity = ["-Z", 0, "X"] }]
)");
    turning.run_to(0.03);
    EXPECT_NEAR(turning.analysis().solid_loads[0].force[2], 0, 0.01);  // The gradient alone would give -10.
  });
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation road(context, slab_under_free_slip(20, "velocity = [1, 0, 0]", "flow.viscosity = 1\ninitial.u = 1"));
    road.run_to(1);
    for (const double load : as_doubles(road.analysis().solid_loads[0])) EXPECT_NEAR(load, 0, 1e-12);
  });
}

TEST_F(ExactSolids, CouetteFlowAndItsStressAreExactAtAHeldFlowRate) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation couette(context, R"(
domain = { size = [2, 1, 2], cells = [3, 1, 20] }
flow = { viscosity = 1, bulk_velocity = 2 }
solid = [{ inside = "z < 0.317", velocity = [1, 0, 0] }, { inside = "z > 1.717", velocity = [3, 0, 0] }]
)");
    couette.run_to(2);
    EXPECT_NEAR(couette.profiles().bulk_velocity().u, 2, 1e-13);
    // The walls cut their cells alike, so the errors of the two half cells in the flow rate cancel but for O(h^2).
    EXPECT_LT(
        largest_error(couette, 0,
                      [](double, double, double z) { return z > 0.317 && z < 1.717 ? 1 + (z - 0.317) / 0.7 : NAN; }),
        1e-3);
    EXPECT_NEAR(couette.analysis().solid_loads[0].force[0], 2 / 0.7, 0.01);
  });
}

TEST_F(ExactSolids, ConductionAcrossAStirredAnnulus) {
  for (const bool gives_flux : {false, true}) {
    with_context({}, [&](comm::ParallelContext& context) {
      expect_second_order(gives_flux ? "given flux" : "given value", 24, [&](int cells) {
        const std::string condition = gives_flux ? "{ flux = 0.2 }" : R"x({ value = "log(2)" })x";
        Simulation heat(
            context, annulus(cells, R"(velocity = ["-Z", 0, "X"], scalar.T = )" + condition, "scalar.T = { value = 0 }",
                             "scalar.T = { diffusivity = 0.1, initial = \"-log(0.01 + X^2 + Z^2)/2\" }"));
        heat.run_to(8);
        const flow::FlowAnalysis analysis = heat.analysis();
        EXPECT_NEAR(analysis.solid_fluxes[0][0] / (0.2 * pi), 1, 6.0 / (cells * cells));
        EXPECT_NEAR(analysis.solid_fluxes[0][1] / analysis.solid_fluxes[0][0], -1, 2.0 / (cells * cells));
        return largest_error(heat, 3, [](double x, double, double z) {
          return in_annulus(x, z, [](double r) { return -std::log(r); });
        });
      });
    });
  }
}

TEST_F(ExactSolids, ConductionAroundAnInsulatedCylinder) {
  for (const char* more : {"", "\ntime.implicit_z = true"}) {
    with_context({}, [&](comm::ParallelContext& context) {
      expect_second_order("insulated cylinder", 24, [&](int cells) {
        Simulation heat(context,
                        annulus(cells, "scalar.T = { flux = 0 }", R"(scalar.T = { value = "X + Z + (X + Z) / 4" })",
                                std::string("scalar.T = { diffusivity = 0.1, initial = \"1.5 * (X + Z)\" }") + more));
        heat.run_to(8);
        return largest_error(heat, 3, [](double x, double, double z) {
          return (x + z - 2.2) * in_annulus(x, z, [](double r) { return 1 + 0.25 / (r * r); });
        });
      });
    });
  }
}

TEST_F(ExactSolids, ABodyFeelsTheWeightOfTheFluidThatItDisplaces) {
  with_context({}, [&](comm::ParallelContext& context) {
    Simulation still(context, R"(
domain = { size = [2, 2, 2], cells = [24, 24, 24] }
boundary.z = "wall"
flow = { viscosity = 0.3, body_force = [0, 0, -3] }
solid = [{ inside = "(x - 0.2)^2 + (y - 1.1)^2 + (z - 0.9)^2 < 0.36", centre = [0, 1.1, 0.9] }]
)");
    still.run_to(4);
    const flow::SolidLoad load = still.analysis().solid_loads[0];
    const double weight = 3 * 4 * pi / 3 * 0.216;
    EXPECT_NEAR(load.force[2] / weight, 1, 0.01);  // Tangent planes overstate the volume by (h / r)^2 / 2.
    EXPECT_NEAR(load.torque[1] / weight, -0.2, 0.003);
    EXPECT_LT(still.profiles().kinetic_energy(), 1e-14);
  });
}

}  // namespace
}  // namespace a2::test
