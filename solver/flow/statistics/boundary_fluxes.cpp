#include "solver/flow/statistics/boundary_fluxes.hpp"

#include <functional>

namespace a2::flow {
namespace {

constexpr std::array<Side, 6> all_sides{{{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 0}, {2, 1}}};

const Face& face_at(const FlowModel& flow, Side face) { return flow.faces[face.axis][face.side]; }

bool is_plain_z_wall(const FlowModel& flow, Side side) {
  const Face& face = face_at(flow, side);
  return side.axis == 2 && face.type == FaceType::wall && !flow.models_walls() && face.has_uniform_velocity();
}

/// The means on such a wall, where each ghost cell mirrors its neighbour in the wall's velocity.
FaceFlow on_plain_wall(const Vector& wall, const PlaneMoments& beside) {
  FaceFlow values{};
  values.jump = {2 * (wall.u - beside.u), 2 * (wall.v - beside.v), 0};
  return values;
}

/// Whether a wall moves to and fro across a flow that is driven along x. The drag leaves out that motion and its
/// stress, which would swamp it at each instant, and cancel only over whole periods.
bool oscillates_across(const FlowModel& flow, Side wall, int axis) {
  const bool is_driven = flow.physics.holds_bulk_velocity || flow.physics.body_force.u != 0;
  return is_driven && axis > 0 && face_at(flow, wall).velocity[axis].in_time;
}

double width_beside(const Grid& grid, Side face) { return grid.axis(face.axis).width_beside(face.side); }

/// The mean over a face of `value(row)`, from a table with a row for each plane that touches it.
template <class Row, class Value = std::identity>
double mean_over_face(const Axis& z, const std::vector<Row>& rows, Value value = {}) {
  const auto in_plane = [&](int k) -> double { return std::invoke(value, rows[k]); };
  return rows.size() == 1 ? in_plane(0) : mean_along(z, in_plane);
}

double nusselt_of(const Grid& grid, const Sample& sample, const ScalarModel& scalar, int axis) {
  const auto gradient_outwards = [&](Side face) {
    return mean_over_face(grid.z, scalar_jump_table(scalar, face).rows(sample)) / width_beside(grid, face);
  };
  return (gradient_outwards({axis, 0}) - gradient_outwards({axis, 1})) / 2 * grid.axis(axis).length() /
         difference_across(scalar, axis);
}

}  // namespace

std::vector<Side> measured_sides(const FlowModel& flow) {
  std::vector<Side> sides;
  for (const Side face : all_sides) {
    if (face_at(flow, face).type != FaceType::periodic && !is_plain_z_wall(flow, face)) sides.push_back(face);
  }
  return sides;
}

std::vector<Side> walls_of(const FlowModel& flow) {
  std::vector<Side> walls;
  for (const Side face : all_sides) {
    if (face_at(flow, face).type == FaceType::wall) walls.push_back(face);
  }
  return walls;
}

int count_walls(const FlowModel& flow, int axis) {
  return static_cast<int>(std::ranges::count(flow.faces[axis], FaceType::wall, &Face::type));
}

bool has_open_face(const FlowModel& flow, int axis) { return std::ranges::any_of(flow.faces[axis], &Face::is_open); }

std::optional<int> axis_of_nusselt(const FlowModel& flow, const ScalarModel& scalar) {
  if (!std::ranges::all_of(scalar.on_solids, &ScalarCondition::is_insulated)) return std::nullopt;
  const auto is_fixed = [](const ScalarCondition& on_face) { return !on_face.is_flux && on_face.given.is_uniform(); };
  for (int axis = 0; axis < 3; ++axis) {
    if (flow.grid.axis(axis).periodic() || has_open_face(flow, axis)) continue;
    if (std::ranges::all_of(scalar.conditions[axis], is_fixed) && difference_across(scalar, axis) != 0) return axis;
  }
  return std::nullopt;
}

double difference_across(const ScalarModel& scalar, int axis) {
  return scalar.conditions[axis][0].given.at({}) - scalar.conditions[axis][1].given.at({});
}

BoundaryFluxes::BoundaryFluxes(const FlowModel& flow, const Sample& sample) : flow_(flow) {
  for (const Side face : measured_sides(flow)) rows_[face.axis][face.side] = face_flow_table(face).rows(sample);
  for (const Side wall : walls_of(flow)) {
    if (wall_shear_table(wall).is_in(sample)) walls_[wall.axis][wall.side] = wall_shear_table(wall).rows(sample);
  }
  const std::vector<PlaneMoments> planes = moments_table.rows(sample);
  if (is_plain_z_wall(flow, {2, 0})) rows_[2][0] = {on_plain_wall(flow.physics.low_wall_velocity, planes.front())};
  if (is_plain_z_wall(flow, {2, 1})) rows_[2][1] = {on_plain_wall(flow.physics.high_wall_velocity, planes.back())};
  for (const ScalarModel& scalar : flow.scalars) {
    if (const auto axis = axis_of_nusselt(flow, scalar))
      nusselt_[scalar.name] = nusselt_of(flow.grid, sample, scalar, *axis);
  }
}

double BoundaryFluxes::wall_stress() const {
  double force = 0;
  for (const Side wall : walls_of(flow_)) {
    std::array<double, 3> mean{};
    for (int axis = 0; axis < 3; ++axis) {
      if (oscillates_across(flow_, wall, axis)) continue;
      mean[axis] = mean_over_face(flow_.grid.z, rows(wall), [&](const FaceFlow& row) { return row.jump[axis]; });
    }
    const double jump = std::hypot(mean[0], mean[1], mean[2]);
    force += flow_.physics.viscosity * jump / width_beside(flow_.grid, wall) * area(wall);
  }
  return force / flow_.area_of(FaceType::wall);
}

double BoundaryFluxes::local_stress(Side wall) const {
  const double jump = mean_over_face(flow_.grid.z, walls_[wall.axis][wall.side], &WallShear::jump_magnitude);
  return flow_.physics.viscosity * jump / width_beside(flow_.grid, wall);
}

Vector BoundaryFluxes::wall_velocity(Side wall) const {
  const auto component = [&](int axis) {
    if (oscillates_across(flow_, wall, axis)) return 0.0;
    const SpatialFunction& given = face_at(flow_, wall).velocity[axis];
    const auto measured = [&](const WallShear& row) { return row.velocity[axis]; };
    return given.is_uniform() ? given.at({}) : mean_over_face(flow_.grid.z, walls_[wall.axis][wall.side], measured);
  };
  return {component(0), component(1), component(2)};
}

double BoundaryFluxes::speed_past_walls(const Vector& velocity) const {
  double total = 0;
  for (const Side face : walls_of(flow_)) {
    const Vector wall = wall_velocity(face);
    total += squared_norm({velocity.u - wall.u, velocity.v - wall.v, velocity.w - wall.w}) * area(face);
  }
  return std::sqrt(total / flow_.area_of(FaceType::wall));
}

double BoundaryFluxes::net_inflow() const {
  double net = 0;
  double in_and_out = 0;
  for (const Side face : all_sides) {
    if (!face_at(flow_, face).is_open()) continue;
    net += (face.side == 0 ? 1 : -1) * mean_over_face(flow_.grid.z, rows(face), &FaceFlow::normal) * area(face);
    in_and_out += mean_over_face(flow_.grid.z, rows(face), &FaceFlow::normal_speed) * area(face);
  }
  return net == 0 ? 0 : 2 * net / (in_and_out + net);
}

}  // namespace a2::flow
