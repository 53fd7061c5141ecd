#include "solver/md/domain/fitted_bins.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/md/atoms/bins.hpp"

namespace a2::md {
namespace {

/// The items' distribution along one axis.
class AxisProfile {
 public:
  AxisProfile(const Occupancy& occupancy, int axis)
      : in_layers_(occupancy.in_layers[axis]),
        low_(occupancy.region.low[axis]),
        thickness_(occupancy.region.size[axis] / static_cast<double>(in_layers_.size())) {
    double squares = 0;
    for (const Index count : in_layers_) {
      items_ += static_cast<double>(count);
      squares += static_cast<double>(count) * static_cast<double>(count);
    }
    typical_ = squares / items_;
    for (const Index count : in_layers_) total_weight_ += weight(count);
  }

  double items() const { return items_; }

  /// The length that the items would fill if each layer had the typical count, or none.
  double filled_length() const { return items_ / typical_ * thickness_; }

  /// The length that needs rows of the narrowest width.
  double dense_length() const { return total_weight_ * thickness_; }

  /// The edges of rows that have equal shares of the dense length.
  std::vector<double> edges(int rows) const {
    std::vector<double> edges;
    double passed = 0;
    double end = low_;
    for (int layer = 0; layer < std::ssize(in_layers_); ++layer) {
      if (in_layers_[layer] == 0) continue;
      const double own = weight(in_layers_[layer]);
      const auto next = [&] { return static_cast<double>(edges.size()) * total_weight_ / rows - passed; };
      while (std::ssize(edges) < rows && next() < own)
        edges.push_back(low_ + (layer + std::max(0.0, next() / own)) * thickness_);
      passed += own;
      end = low_ + (layer + 1) * thickness_;
    }
    edges.resize(rows + 1, end);
    return edges;
  }

 private:
  /// A layer with a quarter of the typical count is dense, so a sphere has narrow rows almost to its rim.
  double weight(Index count) const { return std::min(1.0, 4 * static_cast<double>(count) / typical_); }

  const std::vector<Index>& in_layers_;
  double low_;
  double thickness_;
  double items_ = 0;
  double typical_ = 0;  ///< The mean count of an item's layer.
  double total_weight_ = 0;
};

/// Makes fewer rows, if they would give too many bins. Taller bins cost least, since their items are sorted along z.
Int3 within_budget(Xyz rows, double height_over_width, double most_bins) {
  const auto excess = [&] { return std::max(1.0, rows[0] * rows[1] * rows[2] / most_bins); };
  const auto coarsen = [&](int axis, double by) { rows[axis] = std::max(1.0, std::floor(rows[axis] / by)); };
  coarsen(2, std::min(excess(), 1 / height_over_width));
  while (excess() > 1) {
    const double by = std::max(1.01, std::cbrt(excess()));
    for (int axis = 0; axis < 3; ++axis) coarsen(axis, by);
  }
  return {static_cast<int>(rows[0]), static_cast<int>(rows[1]), static_cast<int>(rows[2])};
}

}  // namespace

BinEdges fit_bins(const Occupancy& occupancy, double most_bins) {
  const std::array along{AxisProfile(occupancy, 0), AxisProfile(occupancy, 1), AxisProfile(occupancy, 2)};
  const double filled = along[0].filled_length() * along[1].filled_length() * along[2].filled_length();
  const double volume_per_item = 1 / std::max(occupancy.local_density, along[0].items() / filled);
  const double width = BinGrid::stack_width(volume_per_item);
  const double height = volume_per_item / (width * width);
  Xyz ideal{};
  for (int axis = 0; axis < 3; ++axis)
    ideal[axis] = std::max(1.0, std::round(along[axis].dense_length() / (axis == 2 ? height : width)));
  const Int3 rows = within_budget(ideal, height / width, std::max(most_bins, 1.0));
  return {along[0].edges(rows[0]), along[1].edges(rows[1]), along[2].edges(rows[2])};
}

}  // namespace a2::md
