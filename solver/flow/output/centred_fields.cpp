#include "solver/flow/output/centred_fields.hpp"

namespace a2::flow {
namespace {

/// The normal velocity on the high x or y face, as [plane][point]. It is zero where that face is closed.
std::vector<double> through_high_face(const Grid& grid, const DistributedFields& state, int axis, Range planes) {
  std::vector<double> values(planes.size() * grid.axis(1 - axis).cells());
  const std::string name = face_name(axis, 1) + "_" + state.velocity[axis].name;
  const auto open = std::ranges::find(state.open_faces, name, &io::DistributedArray::name);
  if (open != state.open_faces.end()) open->get(planes, values);
  return values;
}

void get_centred_velocity(const Grid& grid, const DistributedFields& state, Range planes, std::span<double> centred) {
  const Index nx = grid.x.cells();
  const Index plane = grid.plane_cells();
  const Index cells = planes.size() * plane;
  std::vector<double> values(cells + plane);

  for (const int axis : {0, 1}) {
    state.velocity[axis].get(planes, values);
    const std::vector<double> beyond = through_high_face(grid, state, axis, planes);
    const Index count = grid.axis(axis).cells();
    const Index stride = axis == 0 ? 1 : nx;
    const auto high_face = [&](Index n) {
      if (n / stride % count + 1 < count) return values[n + stride];
      if (grid.axis(axis).periodic()) return values[n - (count - 1) * stride];
      return beyond[axis == 0 ? n / nx : n / plane * nx + n % nx];
    };
    for (Index n = 0; n < cells; ++n) centred[3 * n + axis] = (values[n] + high_face(n)) / 2;
  }
  state.velocity[2].get({planes.begin, planes.end + 1}, values);
  for (Index n = 0; n < cells; ++n) centred[3 * n + 2] = (values[n] + values[n + plane]) / 2;
}

}  // namespace

std::vector<io::DistributedArray> centred_fields(const FlowModel& flow, const DistributedFields& state) {
  io::DistributedArray pressure = state.pressure;
  pressure.name = "pressure";
  io::DistributedArray velocity{"velocity", pressure.shape, pressure.box.with_last({0, 3}), nullptr, nullptr};
  velocity.shape.push_back(3);
  velocity.get = [&flow, state](Range planes, std::span<double> values) {
    get_centred_velocity(flow.grid, state, planes, values);
  };
  std::vector fields{velocity, pressure};
  fields.insert(fields.end(), state.scalars.begin(), state.scalars.end());
  for (io::DistributedArray& field : fields) field.precision = io::Precision::single;
  return fields;
}

}  // namespace a2::flow
