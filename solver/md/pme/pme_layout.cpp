#include "solver/md/pme/pme_layout.hpp"

namespace a2::md {

Range PmeSlabs::share(int axis, int rank) const {
  if (!owners.contains(rank)) return {};
  const Index first = (rank - owners.begin) * per_rank(axis);
  return first < points[axis] ? overlap({first, first + per_rank(axis)}, {0, points[axis]}) : Range{};
}

LocalGrids::LocalGrids(const Ewald& ewald, const Bricks& bricks, double margin)
    : points_(ewald.points), order_(ewald.order) {
  constexpr double for_rounding = 1e-6;
  for (int axis = 0; axis < 3; ++axis) {
    const double points = points_in_box_[axis] = points_[axis] / ewald.span[axis];
    const double reach = margin * points / bricks.box.width(axis) + for_rounding;
    for (int brick = 0; brick < bricks.counts[axis]; ++brick) {
      const int first = firsts_[axis].emplace_back(floor_to_int(bricks.face(axis, brick, points) - reach));
      cells_[axis].push_back(floor_to_int(bricks.face(axis, brick + 1, points) + reach) + 1 - first);
    }
    most_cells_[axis] = std::ranges::max(cells_[axis]);
    // Under a barostat, sizes of their own would change more often, and each change sets up the exchanges anew.
    if (bricks.are_equal()) std::ranges::fill(cells_[axis], most_cells_[axis]);
  }
}

std::array<LocalGridAxis, 3> LocalGrids::axes(const Int3& brick) const {
  std::array<LocalGridAxis, 3> axes{};
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] = {points_in_box_[axis], firsts_[axis][brick[axis]], cells_[axis][brick[axis]]};
  return axes;
}

std::vector<LocalGridSegment> LocalGrids::segments(int axis, Range points) const {
  const int period = points_[axis];
  std::vector<LocalGridSegment> segments;
  for (int brick = 0; brick < std::ssize(firsts_[axis]); ++brick) {
    const int length = cells_[axis][brick] + order_ - 1;
    // The local grid, as seen from each image of the box that it reaches.
    for (int first = (firsts_[axis][brick] % period + period) % period; first + length > 0; first -= period) {
      const Range seen = overlap({first, first + length}, points);
      if (!seen.empty()) segments.push_back({brick, static_cast<int>(seen.begin - first), seen});
    }
  }
  return segments;
}

Index LocalGrids::planes_among(Range planes) const {
  Index count = 0;
  for (const LocalGridSegment& segment : segments(2, planes)) count += segment.points.size();
  return count;
}

}  // namespace a2::md
