#include "solver/flow/output/distributed_fields.hpp"

namespace a2::flow {
namespace {

/// An array that copies to and from a field on the device, whose plane 0 is the first of `rows`.
io::DistributedArray view_of(Device& device, const std::string& name, const io::Shape& shape, Range rows, Field field) {
  const Index plane = io::row_size(shape);
  const std::size_t lines = plane / shape.back();
  const std::size_t dense = shape.back() * sizeof(double);
  const std::size_t pitch = field.strides.row * sizeof(double);
  const auto on_device = [=](Index k) { return field.plane(static_cast<int>(k - rows.begin)); };
  const auto get = [=, &device](Range planes, std::span<double> values) {
    for (Index n = 0; n < planes.size(); ++n)
      device.copy_rows({&values[n * plane], dense, on_device(planes.begin + n), pitch, dense, lines});
    device.wait();
  };
  const auto put = [=, &device](Range planes, std::span<const double> values) {
    for (Index n = 0; n < planes.size(); ++n)
      device.copy_rows({on_device(planes.begin + n), pitch, &values[n * plane], dense, dense, lines});
    device.wait();
  };
  return {name, shape, io::Box::of_rows(shape, rows), get, put};
}

}  // namespace

std::vector<io::DistributedArray> DistributedFields::all() const {
  std::vector arrays(velocity.begin(), velocity.end());
  arrays.push_back(pressure);
  arrays.insert(arrays.end(), scalars.begin(), scalars.end());
  arrays.insert(arrays.end(), open_faces.begin(), open_faces.end());
  return arrays;
}

DistributedFields distributed_fields(Device& device, const FlowModel& model, Range planes, const FlowBackend& backend) {
  const Index nx = model.grid.x.cells();
  const Index ny = model.grid.y.cells();
  const Index nz = model.grid.z.cells();
  DistributedFields fields;
  for (int field = 0; const Transported& transported : backend.transported()) {
    io::DistributedArray& array = field < first_scalar ? fields.velocity[field] : fields.scalars.emplace_back();
    array = view_of(device, model.name_of(field++), {nz, ny, nx}, planes, transported.now);
  }
  fields.pressure = view_of(device, "p", {nz, ny, nx}, planes, backend.slab().pressure);

  for (const auto& [axis, side, field, values] : backend.boundaries().open_values()) {
    const io::Shape shape = std::array{io::Shape{nz, ny}, io::Shape{nz, nx}, io::Shape{1, ny, nx}}[axis];
    const Range rows = axis < 2 ? planes : Range{0, values != nullptr ? 1 : 0};
    fields.open_faces.push_back(view_of(device, face_name(axis, side) + "_" + model.name_of(field), shape, rows,
                                        {values, {static_cast<int>(shape.back()), io::row_size(shape)}}));
  }
  return fields;
}

io::DistributedArray distributed_sums(Device& device, const std::string& name, const Buffer<double>& sums, Range planes,
                                      Index all_planes) {
  const Index plane = sums.size() / planes.size();
  const auto start_of = [=, values = sums.data()](Range rows) { return values + (rows.begin - planes.begin) * plane; };
  const auto get = [=, &device](Range rows, std::span<double> values) {
    device.copy(values.data(), start_of(rows), values.size_bytes());
    device.wait();
  };
  const auto put = [=, &device](Range rows, std::span<const double> values) {
    device.copy(start_of(rows), values.data(), values.size_bytes());
    device.wait();
  };
  return {.name = "statistics." + name,
          .shape = {all_planes, plane},
          .box = {planes, {0, plane}},
          .get = get,
          .put = put,
          .is_exported = false};
}

}  // namespace a2::flow
