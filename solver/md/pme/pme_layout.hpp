// The two decompositions of the PME grid: into local grids around the bricks, for charge spreading and force
// interpolation, and into slabs, for the FFT. Nothing here communicates; every rank derives the same layout.
#pragma once

#include <vector>

#include "kernels/md/pme/local_grid.hpp"
#include "solver/md/pme/ewald.hpp"

namespace a2::md {

/// The slab decomposition. Each owner has some x-y planes, and after the transpose, all z of some rows in y.
struct PmeSlabs {
  Int3 points;
  Range owners;  ///< The ranks that transform the grid. On a small grid, the last of them get no planes or rows.

  /// The most planes (along z) or rows (along y) that an owner has.
  int per_rank(int axis) const { return static_cast<int>(ceil_div(points[axis], owners.size())); }
  Range planes(int rank) const { return share(2, rank); }
  Range rows(int rank) const { return share(1, rank); }
  bool transposes() const { return owners.size() > 1; }

 private:
  Range share(int axis, int rank) const;
};

/// Points along one axis that are consecutive both in the PME grid and in a local grid.
struct LocalGridSegment {
  int brick;          ///< The coordinate, along this axis, of the bricks whose local grids have these points.
  int in_local_grid;  ///< The first point's coordinate in those local grids.
  Range points;       ///< The points' coordinates in the PME grid.
};

/// The local grids of all bricks. Their arrays have one size, of which the grid of a smaller brick uses a corner.
class LocalGrids {
 public:
  LocalGrids() = default;

  /// Makes room for atoms that are up to `margin` outside their bricks.
  LocalGrids(const Ewald& ewald, const Bricks& bricks, double margin);
  friend bool operator==(const LocalGrids&, const LocalGrids&) = default;

  std::array<LocalGridAxis, 3> axes(const Int3& brick) const;
  int order() const { return order_; }

  /// The largest local grid's points along an axis.
  int size(int axis) const { return most_cells_[axis] + order_ - 1; }

  /// The distance between rows is even, so that GPUs copy planes of floats in 8-byte words, and twice an odd number,
  /// so that the rows spread over the cache's sets.
  int row_pitch() const { return 2 * static_cast<int>(ceil_div(size(0), 2) | 1); }
  int plane_pitch() const { return row_pitch() * size(1); }

  /// The length of a local grid's array.
  Index values() const { return Index{plane_pitch()} * size(2); }

  /// The segments of all local grids that lie among some `points` of the PME grid, by brick and then in the order of
  /// its local grid.
  std::vector<LocalGridSegment> segments(int axis, Range points) const;

  /// How many planes the local grids of one stack of bricks along z have among some `planes` of the PME grid.
  Index planes_among(Range planes) const;

 private:
  Int3 points_{};
  Xyz points_in_box_{};
  int order_ = 0;
  Int3 most_cells_{};
  std::array<std::vector<int>, 3> cells_;   ///< The cells of each local grid, by axis and brick.
  std::array<std::vector<int>, 3> firsts_;  ///< Where each local grid begins in the PME grid, by axis and brick.
};

}  // namespace a2::md
