#include "solver/flow/output/centred_fields.hpp"

namespace a2::flow {
namespace {

/// Copies what this rank holds of an array within a box, into the box's values.
void copy_own_part(const io::DistributedArray& array, const io::Box& box, std::span<double> values) {
  io::for_each_piece(array.box.with(0, overlap(array.box.rows(), box.rows())), [&](Range rows, std::span<double> own) {
    array.get(rows, own);
    io::copy_overlap(array.box.with(0, rows), own, box, values);
  });
}

/// Sets one component of the vectors in a box of cells to its mean over each cell's two faces.
void centre_component(const DistributedFields& state, int component, const io::Box& cells, std::span<double> centred) {
  const int normal = 2 - component;  // A box's axes are z, y and x.
  const io::Box faces = cells.with(normal, {cells[normal].begin, cells[normal].end + 1});
  std::vector<double> values(faces.size());
  copy_own_part(state.velocity[component], faces, values);
  copy_own_part(state.high_faces[component], faces, values);

  const std::array<Index, 3> strides{faces[1].size() * faces[2].size(), faces[2].size(), 1};
  const Index nx = cells[2].size();
  Index cell = 0;
  for (Index k = 0; k < cells[0].size(); ++k) {
    for (Index j = 0; j < cells[1].size(); ++j) {
      const double* const low = &values[k * strides[0] + j * strides[1]];
      for (Index i = 0; i < nx; ++i) centred[3 * cell++ + component] = (low[i] + low[i + strides[normal]]) / 2;
    }
  }
}

}  // namespace

std::vector<io::DistributedArray> centred_fields(const DistributedFields& state) {
  io::DistributedArray pressure = state.pressure;
  pressure.name = "pressure";
  io::DistributedArray velocity{"velocity", pressure.shape, pressure.box.with_last({0, 3}), nullptr, nullptr};
  velocity.shape.push_back(3);
  velocity.get = [state](Range planes, std::span<double> values) {
    for (int component = 0; component < 3; ++component)
      centre_component(state, component, state.pressure.box.with(0, planes), values);
  };
  std::vector fields{velocity, pressure};
  fields.insert(fields.end(), state.scalars.begin(), state.scalars.end());
  for (io::DistributedArray& field : fields) field.precision = io::Precision::single;
  return fields;
}

}  // namespace a2::flow
