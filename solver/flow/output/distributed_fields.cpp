#include "solver/flow/output/distributed_fields.hpp"

namespace a2::flow {
namespace {

/// Copies rows of a box between the host and a field on the device, whose cell (0, 0, 0) is the box's first corner.
template <class Real>
struct BoxOnDevice {
  Device& device;
  io::Box box;
  Field<Real> field;

  void get(Range rows, std::span<Real> values) const {
    const auto [lines, line_bytes, pitch] = layout();
    for (Index k = rows.begin; k < rows.end; ++k)
      device.copy_rows({&values[offset(k, rows)], line_bytes, plane(k), pitch, line_bytes, lines});
    device.wait();
  }

  void put(Range rows, std::span<const Real> values) const {
    const auto [lines, line_bytes, pitch] = layout();
    for (Index k = rows.begin; k < rows.end; ++k)
      device.copy_rows({plane(k), pitch, &values[offset(k, rows)], line_bytes, line_bytes, lines});
    device.wait();
  }

 private:
  /// The lines in a row of the box, the bytes in each, and the bytes from one to the next on the device.
  std::array<std::size_t, 3> layout() const {
    const std::size_t length = box[box.axes() - 1].size();
    return {io::row_size(box.shape()) / length, length * sizeof(Real), field.strides.row * sizeof(Real)};
  }

  Index offset(Index k, Range rows) const { return (k - rows.begin) * io::row_size(box.shape()); }
  Real* plane(Index k) const { return field.plane(static_cast<int>(k - box.rows().begin)); }
};

io::DistributedArray view_of(const std::string& name, const io::Shape& shape, const BoxOnDevice<double>& part) {
  return {name, shape, part.box, std::bind_front(&BoxOnDevice<double>::get, part),
          std::bind_front(&BoxOnDevice<double>::put, part)};
}

/// A view of floats, which widens them as they are read and rounds what is put.
io::DistributedArray view_of(const std::string& name, const io::Shape& shape, const BoxOnDevice<float>& part) {
  const auto get = [part](Range rows, std::span<double> values) {
    std::vector<float> floats(values.size());
    part.get(rows, floats);
    std::ranges::copy(floats, values.begin());
  };
  const auto put = [part](Range rows, std::span<const double> values) {
    part.put(rows, std::vector<float>(values.begin(), values.end()));
  };
  return {.name = name,
          .shape = shape,
          .box = part.box,
          .get = get,
          .put = put,
          .precision = io::Precision::single,
          .get_floats = std::bind_front(&BoxOnDevice<float>::get, part)};
}

/// A view of the faces just past a slab's cells along an axis. Where that axis has no ghosts, they wrap around.
template <class Real>
io::DistributedArray view_of_high_faces(Device& device, const io::DistributedArray& component, const Slab<Real>& slab,
                                        int axis) {
  const int normal = 2 - axis;  // A box's axes are z, y and x.
  const Index end = component.box[normal].end;
  io::Shape shape = component.shape;
  ++shape[normal];
  const Field<Real> field = slab.velocity[axis];
  const Index offset = field.strides.offset(axis == 0 && slab.x_is_bounded ? slab.nx : 0,
                                            axis == 1 && slab.y_is_bounded ? slab.ny : 0, axis == 2 ? slab.nz : 0);
  return view_of(
      component.name, shape,
      BoxOnDevice<Real>{device, component.box.with(normal, {end, end + 1}), {field.values + offset, field.strides}});
}

/// A view of a field's values on an open face. An x or a y face lacks that axis, and a z face is one plane.
template <class Real>
io::DistributedArray view_of_open_face(Device& device, const FlowModel& model, const io::DistributedArray& cells,
                                       const typename Boundaries<Real>::OpenValues& face) {
  const auto on_face = [&](const io::Box& box) {
    return face.axis == 2 ? box.with(0, {0, 1}) : io::Box{box[0], box[1 + face.axis]};
  };
  const io::Box box = on_face(cells.box);
  const Strides dense{static_cast<int>(box.shape().back()), io::row_size(box.shape())};
  io::DistributedArray array =
      view_of(face_name(face.axis, face.side) + "_" + cells.name, on_face(io::Box::whole(cells.shape)).shape(),
              BoxOnDevice<Real>{device, face.values != nullptr ? box : box.with(0, {}), {face.values, dense}});
  // An inflow keeps the case's values. Those of a checkpoint in single precision would never balance the outflow.
  if (model.faces[face.axis][face.side].type == FaceType::inflow) array.put = [](Range, std::span<const double>) {};
  return array;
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
  const io::Shape shape{model.grid.z.cells(), model.grid.y.cells(), model.grid.x.cells()};
  const io::Box cells{part.z, {0, shape[1]}, part.x};
  const auto view = [&](const std::string& name, Field<Real> field) {
    return view_of(name, shape, BoxOnDevice<Real>{device, cells, field});
  };
  DistributedFields fields;
  for (int field = 0; const Transported<Real>& transported : backend.transported()) {
    io::DistributedArray& array = field < first_scalar ? fields.velocity[field] : fields.scalars.emplace_back();
    array = view(model.name_of(field++), transported.now);
  }
  fields.pressure = view("p", backend.slab().pressure);
  for (const auto& face : backend.boundaries().open_values())
    fields.open_faces.push_back(view_of_open_face<Real>(device, model, fields.transported(face.field), face));
  for (int axis = 0; axis < 3; ++axis)
    fields.high_faces[axis] = view_of_high_faces(device, fields.velocity[axis], backend.slab(), axis);
  return fields;
}

template DistributedFields distributed_fields(Device&, const FlowModel&, const Subdomain&, const FlowBackend<float>&);
template DistributedFields distributed_fields(Device&, const FlowModel&, const Subdomain&, const FlowBackend<double>&);

}  // namespace a2::flow
