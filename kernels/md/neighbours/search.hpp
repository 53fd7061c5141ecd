// The neighbour search: it finds the clusters that may be near each cluster from the bins alone, without looking at any
// other atom. Pruning then drops those that are out of range.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/atoms/bins.hpp"
#include "kernels/md/neighbours/pair_list.hpp"

namespace a2::md {

/// Atoms or ghosts in the order of a grid's bins.
struct Binned {
  BinGrid grid;
  const int* starts;  ///< Each bin's first item. Null if the list leaves these items out.
  int first_cluster;
};

/// The sorted items from `begin` up to `end`.
struct ItemRun {
  int begin;
  int end;
};

/// The stacks of bins that may hold items within range of a bounding box. They form a rectangle of `rows` along y, each
/// of `per_row` stacks, and are numbered in sorted order. It refers to its `Binned`, which must outlive it.
struct NearStacks {
  const Binned& binned;
  Xyz low;
  Xyz high;
  double range;
  int first_x, per_row;
  int first_y, rows;

  A2_FORMULA int count() const { return rows * per_row; }

  /// The items of the n-th stack that may be within range. Runs that are not empty rise with n, and never overlap.
  A2_FORMULA ItemRun run(int n) const { return run(n / per_row, n % per_row); }

  A2_FORMULA ItemRun run(int row, int step) const {
    const BinGrid& grid = binned.grid;
    const int y = first_y + row;
    const int x = first_x + (y % 2 == 0 ? step : per_row - 1 - step);
    const double gap_y = grid.gap(1, y, low[1], high[1]);
    const double gap_x = grid.gap(0, x, low[0], high[0]);
    const double spare = range * range - gap_x * gap_x - gap_y * gap_y;
    if (spare <= 0) return {0, 0};
    const int stack = grid.stack(x, y);
    const int bottom = grid.bin(stack, grid.along(2, low[2] - std::sqrt(spare)));
    const int top = grid.bin(stack, grid.along(2, high[2] + std::sqrt(spare)));
    return {binned.starts[bottom < top ? bottom : top], binned.starts[(bottom < top ? top : bottom) + 1]};
  }
};

/// The bounding box of a cluster's atoms.
struct ClusterBounds {
  Xyz low, high;
};

struct Search {
  Atoms atoms;
  Binned own, ghosts;
  bool is_half;
  double range;
  Xyz clear_low;  ///< No ghost lies within range of a cluster that is wholly between these corners.
  Xyz clear_high;

  /// Sets one axis of a cluster's bounds.
  A2_FORMULA void bound(Index cluster, int axis, ClusterBounds& bounds) const {
    double low = atoms.position(cluster * cluster_size)[axis];
    double high = low;
    A2_UNROLLED
    for (int i = 1; i < cluster_size; ++i) {
      const double x = atoms.position(std::min<Index>(cluster * cluster_size + i, atoms.count - 1))[axis];
      low = x < low ? x : low;
      high = x > high ? x : high;
    }
    bounds.low[axis] = low;
    bounds.high[axis] = high;
  }

  /// Calls `visit(binned)` for the atoms and then the ghosts, if the list has them and any can be near these bounds.
  template <class Visit>
  A2_FORMULA void for_each_grid(const ClusterBounds& bounds, const Visit& visit) const {
    bool is_clear = true;
    for (int axis = 0; axis < 3; ++axis)
      is_clear = is_clear && bounds.low[axis] > clear_low[axis] && bounds.high[axis] < clear_high[axis];
    if (own.starts != nullptr) visit(own);
    if (ghosts.starts != nullptr && !is_clear) visit(ghosts);
  }

  /// Calls `take(first, count)` for each run of clusters that it finds.
  template <class Take>
  A2_FORMULA void around(Index cluster, Take take) const {
    ClusterBounds bounds{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) bound(cluster, axis, bounds);
    for_each_grid(bounds, [&](const Binned& binned) {
      among(binned, bounds.low, bounds.high, is_half ? static_cast<int>(cluster) : 0, take);
    });
  }

  /// The stacks near the bounding box from `low` to `high`. A half list needs none from the rows before the box's.
  A2_FORMULA NearStacks stacks_near(const Binned& binned, const Xyz& low, const Xyz& high) const {
    const BinGrid& grid = binned.grid;
    const int first_x = grid.along(0, low[0] - range);
    const int first_y = grid.along(1, low[1] - (is_half ? 0 : range));
    const int per_row = grid.along(0, high[0] + range) + 1 - first_x;
    const int rows = grid.along(1, high[1] + range) + 1 - first_y;
    return {binned, low, high, range, first_x, per_row, first_y, rows};
  }

  /// Finds the runs of clusters, from `next` on, that are near the bounding box from `low` to `high`. Stacks are
  /// visited in sorted order, so a cluster that two of them share comes twice in a row, and is taken once.
  template <class Take>
  A2_FORMULA void among(const Binned& binned, const Xyz& low, const Xyz& high, int next, Take& take) const {
    const NearStacks stacks = stacks_near(binned, low, high);
    for (int row = 0; row < stacks.rows; ++row) {
      for (int step = 0; step < stacks.per_row; ++step) {
        const auto [begin, end] = stacks.run(row, step);
        if (begin == end || end <= next * cluster_size) continue;
        const int first = begin / cluster_size > next ? begin / cluster_size : next;
        next = (end - 1) / cluster_size + 1;
        take(binned.first_cluster + first, next - first);
      }
    }
  }
};

/// Fills a list on a CPU, whose one thread needs no count first. Returns the capacity that the list needs; with less,
/// it is incomplete.
Index search_on_cpu(Search search, PairList list, Index capacity);

}  // namespace a2::md
