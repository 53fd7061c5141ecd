#include "solver/flow/solids/results/radial_profiles.hpp"

#include <cmath>
#include <map>

namespace a2::flow {
namespace {

/// One cell's means and covariances, with x along the pipe, r outwards and theta about x.
io::Row in_cylindrical_components(const FlowModel& flow, const io::Tables& sections, Index cell, double y, double z) {
  const auto at = [&](const std::string& name) { return sections.at(name)[cell]; };
  const double r = std::hypot(y, z);
  const double c = r > 0 ? y / r : 1;
  const double s = r > 0 ? z / r : 0;
  io::Row row{{"r", r},
              {"u", at("u")},
              {"u_r", c * at("v") + s * at("w")},
              {"u_theta", c * at("w") - s * at("v")},
              {"p", at("p")},
              {"uu", at("uu")},
              {"u_r_variance", c * c * at("vv") + 2 * c * s * at("vw") + s * s * at("ww")},
              {"u_theta_variance", s * s * at("vv") - 2 * c * s * at("vw") + c * c * at("ww")},
              {"u_u_r", c * at("uv") + s * at("uw")}};
  for (const ScalarModel& scalar : flow.scalars) {
    for (const std::string& name : {scalar.name, scalar.name + "_variance"}) row.push_back({name, at(name)});
  }
  return row;
}

io::Row in_pipe_wall_units(const FlowModel& flow, const io::Row& row, double u_tau) {
  const auto rms = [&](const char* variance) { return std::sqrt(std::max(io::value_of(row, variance), 0.0)) / u_tau; };
  return {{"y_plus", (flow.pipe->radius - io::value_of(row, "r")) * u_tau / flow.physics.viscosity},
          {"u_plus", io::value_of(row, "u") / u_tau},
          {"u_rms_plus", rms("uu")},
          {"u_r_rms_plus", rms("u_r_variance")},
          {"u_theta_rms_plus", rms("u_theta_variance")},
          {"u_u_r_plus", io::value_of(row, "u_u_r") / (u_tau * u_tau)}};
}

}  // namespace

/// The rings are half as wide as the narrowest cells, so that the profile's curvature hardly counts. Each row lies at
/// the mean radius of its cells.
std::vector<io::Row> radial_table(const FlowModel& flow, const io::Tables& sections, double friction_velocity) {
  const Grid& grid = flow.grid;
  const auto [axis_y, axis_z, radius] = *flow.pipe;
  const double ring_width = std::min(grid.y.narrowest(), grid.z.narrowest()) / 2;
  struct Ring {
    double area = 0;
    io::Row sums;
  };
  std::map<double, Ring, std::greater<>> rings;
  for (Index cell = 0; cell < Index{grid.y.cells()} * grid.z.cells(); ++cell) {
    const Index j = cell % grid.y.cells();
    const Index k = cell / grid.y.cells();
    const io::Row own =
        in_cylindrical_components(flow, sections, cell, grid.y.centre(j) - axis_y, grid.z.centre(k) - axis_z);
    const double from_wall = radius - io::value_of(own, "r");
    if (from_wall <= 0 || sections.at("solid")[cell] == 1) continue;
    Ring& ring = rings[std::floor(from_wall / ring_width)];
    const double area = grid.y.width(j) * grid.z.width(k);
    ring.sums.resize(own.size());
    for (std::size_t n = 0; n < own.size(); ++n) ring.sums[n] = {own[n].name, ring.sums[n].value + area * own[n].value};
    ring.area += area;
  }

  std::vector<io::Row> rows;
  for (const auto& [number, ring] : rings) {
    io::Row& row = rows.emplace_back(ring.sums);
    for (io::Quantity& quantity : row) quantity.value /= ring.area;
    if (friction_velocity > 0)
      std::ranges::copy(in_pipe_wall_units(flow, row, friction_velocity), std::back_inserter(row));
  }
  return rows;
}

}  // namespace a2::flow
