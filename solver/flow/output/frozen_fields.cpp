#include "solver/flow/output/frozen_fields.hpp"

#include "kernels/device/buffer.hpp"

namespace a2::flow {
namespace {

/// Memory for a copy. The run waits while it is filled, and a `Buffer`'s huge pages take half the time of a vector.
struct HostCopy {
  explicit HostCopy(Index count) : values(*host, "a copy of the fields", count) {}

  std::unique_ptr<Device> host = make_cpu_device();
  Buffer<double> values;
};

}  // namespace

io::DistributedArray frozen(io::DistributedArray array, Index rows_above) {
  const Range held{array.box.rows().begin, array.box.rows().end + rows_above};
  const Index row = io::row_size(array.box.shape());
  const auto copy = std::make_shared<HostCopy>(held.size() * row);
  array.get(held, copy->values.span());
  array.get = [=](Range rows, std::span<double> values) {
    std::copy_n(copy->values.data() + (rows.begin - held.begin) * row, rows.size() * row, values.data());
  };
  array.put = nullptr;
  return array;
}

DistributedFields frozen(const DistributedFields& fields) {
  const auto& [u, v, w] = fields.velocity;
  DistributedFields copy{{frozen(u), frozen(v), frozen(w, 1)}, frozen(fields.pressure), {}, {}};
  for (const io::DistributedArray& scalar : fields.scalars) copy.scalars.push_back(frozen(scalar));
  for (const io::DistributedArray& face : fields.open_faces) copy.open_faces.push_back(frozen(face));
  return copy;
}

}  // namespace a2::flow
