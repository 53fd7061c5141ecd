// Turns the values of `CellSums` into the arrays of a snapshot, for slices and mean fields.
#pragma once

#include "io/state/checkpoint.hpp"
#include "kernels/flow/grid/grid.hpp"
#include "kernels/flow/statistics/cell_sums.hpp"

namespace a2::flow {

/// A copy on the host of the values in some bins. The arrays that it makes share that copy, and keep it alive.
class BinnedFields {
 public:
  /// The values are `[z][value][y][x]`, for this rank's box of bins that have this shape along z, y and x.
  BinnedFields(std::vector<double> values, io::Shape shape, const io::Box& box)
      : values_(std::make_shared<const std::vector<double>>(std::move(values))), shape_(std::move(shape)), box_(box) {}

  /// The array of these values of each bin: one for a scalar field, or three for a vector field.
  io::DistributedArray field(const std::string& name, Range place) const {
    const Index first = place.begin;
    const Index components = place.size();
    const auto get = [values = values_, held = box_.rows(), plane = io::row_size(box_.shape()), first, components](
                         Range rows, std::span<double> field) {
      for (Index n = 0; n < std::ssize(field); ++n) {
        const Index cell = n / components;
        const Index start = (rows.begin - held.begin + cell / plane) * (std::ssize(*values) / held.size());
        field[n] = (*values)[start + (first + n % components) * plane + cell % plane];
      }
    };
    io::Shape shape = shape_;
    if (components > 1) shape.push_back(components);
    return {name, shape, components > 1 ? box_.with_last({0, components}) : box_, get, nullptr, io::Precision::single};
  }

 private:
  std::shared_ptr<const std::vector<double>> values_;
  io::Shape shape_;
  io::Box box_;
};

/// The coordinates of the cells' faces, by their names in files.
inline io::Tables faces_of(const Grid& grid) {
  return {{"x_faces", grid.x.faces()}, {"y_faces", grid.y.faces()}, {"z_faces", grid.z.faces()}};
}

}  // namespace a2::flow
