#include "solver/flow/statistics/streamwise/streamwise.hpp"

#include "solver/flow/case/statistics_case.hpp"
#include "solver/flow/statistics/boundary_fluxes.hpp"

namespace a2::flow {
namespace {

/// The boundary layer on a wall. It reaches to the cell that is fastest relative to the wall, so the slow change of an
/// outer flow is no part of it.
struct BoundaryLayer {
  double edge_velocity = 0;
  int edge = 0;  ///< The plane of that cell.
  double displacement = 0, momentum = 0, thickness_99 = 0;

  /// `u` is the velocity relative to the wall, in each plane.
  BoundaryLayer(const Axis& z, int side, const std::vector<double>& u, int cells) {
    const auto plane = [&](int n) { return side == 0 ? n : z.cells() - 1 - n; };
    int depth = 0;
    for (int n = 1; n < cells; ++n) depth = std::abs(u[plane(n)]) > std::abs(u[plane(depth)]) ? n : depth;
    edge = plane(depth);
    edge_velocity = u[edge];
    double distance = 0;
    double share = 0;
    for (int n = 0; n <= depth; ++n) {
      const int k = plane(n);
      const double nearer = std::exchange(distance, std::abs(z.centre(k) - side * z.length()));
      const double slower = std::exchange(share, u[k] / edge_velocity);
      displacement += (1 - share) * z.width(k);
      momentum += share * (1 - share) * z.width(k);
      if (thickness_99 == 0 && share >= 0.99)
        thickness_99 = nearer + (distance - nearer) * (0.99 - slower) / (share - slower);
    }
  }
};

/// The means in one column of cells.
class Station {
 public:
  Station(const FlowModel& flow, const Sample& means, const io::Tables& sections, int i)
      : flow_(flow), z_(flow.grid.z), means_(means), sections_(sections), i_(i), walls_(walls_along_stream(flow)) {}

  io::Row row() const {
    const double viscosity = flow_.physics.viscosity;
    const Side first = walls_.front();
    std::vector<double> u = profile("u");
    const double bulk = mean_along(z_, [&](int k) { return u[k]; });
    io::Row row{{"x", flow_.grid.x.centre(i_)}, {"bulk_velocity", bulk}};
    row.push_back({"p", mean_along(z_, [p = profile("p")](int k) { return p[k]; })});

    for (double& value : u) value -= speed_of(first);
    const auto up_to_middle = static_cast<int>(cell_at(z_, z_.length() / 2 * (1 - 1e-9))) + 1;
    const BoundaryLayer layer(z_, first.side, u, is_channel() ? up_to_middle : z_.cells());

    double stress = 0;  // It counts as positive where it resists the flow past its wall.
    double speed_squared = 0;
    for (const Side wall : walls_) {
      row.push_back({"wall_stress_" + face_name(2, wall.side), -viscosity * jump_of_u(wall) / width_beside(wall)});
      const double past_wall = is_channel() ? bulk - speed_of(wall) : layer.edge_velocity;
      stress += std::copysign(1.0, past_wall) * row.back().value / static_cast<double>(walls_.size());
      speed_squared += past_wall * past_wall / static_cast<double>(walls_.size());
    }
    const double speed = std::sqrt(speed_squared);
    const double outer_length = is_channel() ? z_.length() / 2 : layer.thickness_99;
    row.insert(row.end(), {{"skin_friction", 2 * stress / speed_squared},
                           {"re_tau", std::sqrt(std::abs(stress)) * outer_length / viscosity},
                           {"edge_velocity", layer.edge_velocity},
                           {"thickness_99", layer.thickness_99},
                           {"displacement_thickness", layer.displacement},
                           {"momentum_thickness", layer.momentum},
                           {"shape_factor", layer.displacement / layer.momentum},
                           {"re_theta", std::abs(layer.edge_velocity) * layer.momentum / viscosity}});
    for (int field = first_scalar; field < flow_.transported_fields(); ++field) add_scalar(field, speed, row);
    return row;
  }

 private:
  bool is_channel() const { return walls_.size() == 2; }
  int plane_beside(Side wall) const { return wall.side * (z_.cells() - 1); }
  double width_beside(Side wall) const { return z_.width_beside(wall.side); }
  double jump(int field, Side wall, int i) const { return means_.at(jump_along_x_table(flow_, field, wall).name)[i]; }

  std::vector<double> profile(const std::string& name) const {
    std::vector<double> values(z_.cells());
    for (Index k = 0; k < z_.cells(); ++k) values[k] = sections_.at(name)[k * flow_.grid.x.cells() + i_];
    return values;
  }

  /// The jump at the column's centre, from those on its faces. The last column's is extrapolated.
  double jump_of_u(Side wall) const {
    const Axis& x = flow_.grid.x;
    const int low = std::max(0, std::min(i_, x.cells() - 2));
    return std::lerp(jump(0, wall, low), jump(0, wall, std::min(low + 1, x.cells() - 1)),
                     (x.centre(i_) - x.face(low)) / x.width(low));
  }

  double speed_of(Side wall) const {
    const SpatialFunction& given = flow_.faces[2][wall.side].velocity[0];
    return given.is_uniform() ? given.at({}) : profile("u")[plane_beside(wall)] + jump_of_u(wall) / 2;
  }

  /// Adds a scalar's columns. A wall's difference is from the bulk value in a channel, and else from the far side's.
  void add_scalar(int field, double speed, io::Row& row) const {
    const std::string name = flow_.name_of(field);
    const std::vector<double> u = profile("u");
    const std::vector<double> s = profile(name);
    const double bulk =
        mean_along(z_, [&](int k) { return u[k] * s[k]; }) / mean_along(z_, [&](int k) { return u[k]; });
    row.push_back({name + "_bulk", bulk});
    for (const Side wall : walls_) {
      if (flow_.scalars[field - first_scalar].conditions[2][wall.side].is_insulated() || flow_.diffusivity(field) == 0)
        continue;
      const double gradient = jump(field, wall, i_) / width_beside(wall);
      const double on_wall = s[plane_beside(wall)] + jump(field, wall, i_) / 2;
      const double difference = on_wall - (is_channel() ? bulk : s[plane_beside({2, 1 - wall.side})]);
      const double length = is_channel() ? 2 * z_.length() : flow_.grid.x.centre(i_);
      const auto add = [&](const char* what, double value) {
        row.push_back({name + what + face_name(2, wall.side), value});
      };
      add("_flux_", flow_.diffusivity(field) * gradient);
      if (flow_.models_walls()) continue;  // The wall's own value is not on the grid.
      add("_", on_wall);
      add("_nusselt_", gradient * length / difference);
      add("_stanton_", flow_.diffusivity(field) * gradient / (speed * difference));
    }
  }

  const FlowModel& flow_;
  const Axis& z_;
  const Sample& means_;
  const io::Tables& sections_;
  int i_;
  std::vector<Side> walls_;
};

}  // namespace

std::vector<Side> walls_along_stream(const FlowModel& flow) {
  std::vector<Side> walls = walls_of(flow);
  const bool has_stream =
      flow.faces[0][0].type == FaceType::inflow && flow.physics.viscosity > 0 && flow.solids.empty();
  std::erase_if(walls, [&](Side wall) { return wall.axis != 2 || !has_stream; });
  return walls;
}

std::vector<io::Row> streamwise_table(const FlowModel& flow, const Sample& means, const io::Tables& sections) {
  std::vector<io::Row> rows;
  rows.reserve(flow.grid.x.cells());
  for (int i = 0; i < flow.grid.x.cells(); ++i) rows.push_back(Station(flow, means, sections, i).row());
  return rows;
}

}  // namespace a2::flow
