#include "solver/flow/output/frozen_fields.hpp"

#include "kernels/device/buffer.hpp"

namespace a2::flow {
namespace {

/// Memory for a copy. The run waits while it is filled, and a `Buffer`'s huge pages take half the time of a vector.
template <class Real>
struct HostCopy {
  explicit HostCopy(Index count) : values(*host, "a copy of the fields", count) {}

  std::unique_ptr<Device> host = make_cpu_device();
  Buffer<Real> values;
};

/// Copies a box to the host, as `get` gives it. Returns what reads from that copy.
template <class Real>
std::function<void(Range, std::span<double>)> copy_to_host(const io::Box& box,
                                                           const std::function<void(Range, std::span<Real>)>& get) {
  const auto copy = std::make_shared<HostCopy<Real>>(box.size());
  get(box.rows(), copy->values.span());
  return [copy, first = box.rows().begin, row = io::row_size(box.shape())](Range rows, std::span<double> values) {
    std::copy_n(copy->values.data() + (rows.begin - first) * row, rows.size() * row, values.data());
  };
}

}  // namespace

io::DistributedArray frozen(const io::DistributedArray& array) {
  io::DistributedArray copy{array.name, array.shape, array.box, nullptr, nullptr, array.precision, array.is_exported};
  if (array.box.empty()) return copy;
  copy.get = array.get_floats ? copy_to_host(array.box, array.get_floats) : copy_to_host(array.box, array.get);
  return copy;
}

DistributedFields frozen(const DistributedFields& fields) {
  DistributedFields copy;
  for (int axis = 0; axis < 3; ++axis) {
    copy.velocity[axis] = frozen(fields.velocity[axis]);
    copy.high_faces[axis] = frozen(fields.high_faces[axis]);
  }
  copy.pressure = frozen(fields.pressure);
  for (const io::DistributedArray& scalar : fields.scalars) copy.scalars.push_back(frozen(scalar));
  for (const io::DistributedArray& face : fields.open_faces) copy.open_faces.push_back(frozen(face));
  return copy;
}

}  // namespace a2::flow
