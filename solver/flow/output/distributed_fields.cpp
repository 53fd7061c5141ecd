#include "solver/flow/output/distributed_fields.hpp"

namespace a2::flow {
namespace {

/// An array that copies to and from a field on the device, whose cell 0 is the box's first corner.
template <class Real>
io::DistributedArray view_of(Device& device, const std::string& name, const io::Shape& shape, const io::Box& box,
                             Field<Real> field) {
  const Index lines = shape.size() == 3 ? box[1].size() : 1;
  const Index plane = lines * box[shape.size() - 1].size();
  const std::size_t dense = plane / lines * sizeof(Real);
  const std::size_t pitch = field.strides.row * sizeof(Real);
  const auto on_device = [=](Index k) { return field.plane(static_cast<int>(k - box[0].begin)); };
  const auto get = [=, &device](Range planes, std::span<double> values) {
    std::vector<Real> own(planes.size() * plane);
    for (Index n = 0; n < planes.size(); ++n)
      device.copy_rows({&own[n * plane], dense, on_device(planes.begin + n), pitch, dense, std::size_t(lines)});
    device.wait();
    std::ranges::copy(own, values.begin());
  };
  const auto put = [=, &device](Range planes, std::span<const double> values) {
    const std::vector<Real> own(values.begin(), values.end());
    for (Index n = 0; n < planes.size(); ++n)
      device.copy_rows({on_device(planes.begin + n), pitch, &own[n * plane], dense, dense, std::size_t(lines)});
    device.wait();
  };
  return {name, shape, box, get, put};
}

}  // namespace

std::vector<io::DistributedArray> DistributedFields::all() const {
  std::vector arrays(velocity.begin(), velocity.end());
  arrays.push_back(pressure);
  arrays.insert(arrays.end(), scalars.begin(), scalars.end());
  arrays.insert(arrays.end(), open_faces.begin(), open_faces.end());
  return arrays;
}

template <class Real>
DistributedFields distributed_fields(Device& device, const FlowModel& model, const Subdomain& part,
                                     const FlowBackend<Real>& backend) {
  const Index nx = model.grid.x.cells();
  const Index ny = model.grid.y.cells();
  const Index nz = model.grid.z.cells();
  const io::Box cells{part.z, {0, ny}, part.x};
  DistributedFields fields;
  for (int field = 0; const Transported<Real>& transported : backend.transported()) {
    io::DistributedArray& array = field < first_scalar ? fields.velocity[field] : fields.scalars.emplace_back();
    array = view_of(device, model.name_of(field++), {nz, ny, nx}, cells, transported.now);
  }
  fields.pressure = view_of(device, "p", {nz, ny, nx}, cells, backend.slab().pressure);

  for (const auto& [axis, side, field, values] : backend.boundaries().open_values()) {
    const io::Shape shape = std::array{io::Shape{nz, ny}, io::Shape{nz, nx}, io::Shape{1, ny, nx}}[axis];
    const Range rows = values == nullptr ? Range{} : (axis < 2 ? part.z : Range{0, 1});
    const io::Box box = std::array{io::Box{rows, {0, ny}}, io::Box{rows, part.x}, io::Box{rows, {0, ny}, part.x}}[axis];
    const Index row = axis == 0 ? ny : part.x.size();
    fields.open_faces.push_back(view_of<Real>(device, face_name(axis, side) + "_" + model.name_of(field), shape, box,
                                              {values, {static_cast<int>(row), axis == 2 ? row * ny : row}}));
  }
  return fields;
}

template DistributedFields distributed_fields(Device&, const FlowModel&, const Subdomain&, const FlowBackend<float>&);
template DistributedFields distributed_fields(Device&, const FlowModel&, const Subdomain&, const FlowBackend<double>&);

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
