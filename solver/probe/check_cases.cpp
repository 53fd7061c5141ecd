#include "solver/probe/check_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace a2::probe {
namespace {

// Well above round-off, since a real GPU orders and fuses its arithmetic in its own way.
constexpr double tolerance_in_double = 1e-9;
constexpr double tolerance_in_mixed = 2e-4;

constexpr std::string_view stirred = R"toml(
initial = { u = "1 + sin(y + 2*z) * cos(x)", v = "cos(2*x - z) + sin(y)", w = "sin(x + y) * cos(3*z)" }
time.steps = 3
)toml";

constexpr std::string_view channel = R"toml(
boundary.z = "wall"
flow = { viscosity = 0.002, bulk_velocity = 1, frame_velocity = 0.5 }
)toml";

constexpr std::string_view channel_in_single = R"toml(
boundary.z = "wall"
flow = { viscosity = 0.002, bulk_velocity = 1, precision = "single" }
)toml";

constexpr std::string_view open_channel = R"toml(
domain.cut = "x"
boundary = { x_low = { type = "inflow", velocity = [1, 0, 0] }, x_high = "outflow", z = "wall" }
flow.viscosity = 0.002
)toml";

constexpr std::string_view heated_duct = R"toml(
boundary = { x_low = { type = "inflow", velocity = [1, 0, 0] }, x_high = "outflow", y = "wall", z = "wall" }
flow.viscosity = 0.002
les.model = "vreman"
scalar.T = { diffusivity = 0.003, initial = "cos(x + z)", buoyancy = [0, 0, 1], z_low = { value = 1 } }
time.implicit_z = true
)toml";

// Each system is hot and has a thin skin, so that its few steps include a new neighbour list.
constexpr std::string_view lennard_jones = R"toml(
md.skin = 0.2
system = {{ lattice = "fcc", density = 0.84, cells = [{0}, {0}, {0}], temperature = 3 }}
pair = {{ cutoff = 2.5, shift = "force", types = [{{ type = 1, epsilon = 1, sigma = 1 }}] }}
time = {{ dt = 0.005, steps = 6 }}
)toml";

constexpr std::string_view metal = R"toml(
md.units = "metal"
md.skin = 0.5
system = {{ lattice = "fcc", lattice_constant = 3.6, cells = [{0}, {0}, {0}], temperature = 2000 }}
pair = {{ style = "eam", file = "{1}" }}
time = {{ dt = 0.005, steps = 6 }}
)toml";

constexpr std::string_view water = R"toml(
md.units = "real"
md.skin = 0.4
system = {{ preset = "spce-water", molecules = {0}, temperature = 400 }}
pair = {{ cutoff = 6, shift = "force" }}
coulomb.accuracy = 1e-5
constraints.water = true
thermostat = {{ type = "langevin", temperature = 400 }}
barostat.pressure = 1
time = {{ dt = 2, steps = 4 }}
)toml";

/// A flow case whose box grows with the ranks, so that the cells and the step stay the same.
CheckCase flow(std::string name, std::string_view physics, int nx, int ny, int planes_each, int ranks,
               double tolerance = tolerance_in_double) {
  const std::string domain =
      fmt::format("domain.size = [\"2*pi\", \"2*pi\", {}]\ndomain.cells = [{}, {}, {}]\ndomain.stretch = 1", 2 * ranks,
                  nx, ny, planes_each * ranks + 1);
  return {std::move(name),
          fmt::format("{}{}{}", domain, stirred, physics),
          {"u", "v", "w", "p"},
          {"kinetic_energy"},
          tolerance};
}

CheckCase atoms(std::string_view name, const std::string& text, std::string_view precision) {
  return {fmt::format("{}, {} precision", name, precision),
          fmt::format("md.precision = \"{}\"{}", precision, text),
          {"velocity", "force"},
          {"potential_energy", "pressure"},
          precision == "double" ? tolerance_in_double : tolerance_in_mixed};
}

}  // namespace

std::vector<CheckCase> check_cases(int ranks, const Path& eam_file) {
  const int side = std::max(4, static_cast<int>(std::ceil(std::cbrt(8.0 * ranks))));  // 24 atoms a rank, or more.
  std::vector cases{
      flow("plain flow, Thomas algorithm", channel, 36, 8, 8, ranks),
      flow("flow with side walls, outflow, LES, a scalar, implicit diffusion", heated_duct, 12, 7, 4, ranks),
      flow("flow with cuSPARSE's tridiagonal solver", channel, 4, 3, 64, ranks),
      flow("flow with one cell along x", channel, 1, 9, 4, ranks),
      flow("flow with one cell along y", channel, 9, 1, 4, ranks),
      flow("flow in single precision", channel_in_single, 12, 6, 4, ranks, tolerance_in_mixed),
      flow("flow with an outflow, in a block for each island", open_channel, 8 + 3 * ranks, 4, 3, ranks),
      atoms("Lennard-Jones", fmt::format(lennard_jones, side), "mixed")};
  cases[1].arrays.emplace_back("T");
  for (const char* precision : {"mixed", "double"}) {
    cases.push_back(atoms("EAM", fmt::format(metal, side, eam_file.string()), precision));
    cases.push_back(atoms("water with PME", fmt::format(water, side * side * side), precision));
  }
  return cases;
}

std::string check_eam_table() {
  constexpr int points = 501;
  constexpr double cutoff = 4.5;
  constexpr double largest_density = 50;
  std::string text = fmt::format("\n\n\n1 Cu\n{0} {1} {0} {2} {3}\n29 63.546 3.6 fcc\n", points,
                                 largest_density / (points - 1), cutoff / (points - 1), cutoff);
  const auto tabulate = [&](double end, const auto& function) {
    for (int n = 0; n < points; ++n) text += fmt::format("{}\n", function(end * n / (points - 1)));
  };
  tabulate(largest_density, [](double rho) { return -0.6 * rho + 0.02 * rho * rho; });
  tabulate(cutoff, [](double r) { return 0.05 * std::pow(cutoff - r, 4); });
  tabulate(cutoff, [](double r) { return r * 0.002 * std::pow(cutoff - r, 8); });
  return text;
}

}  // namespace a2::probe
