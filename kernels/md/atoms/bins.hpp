// Spatial sorting into bins, or linked cells. The bins form stacks along z, and atoms are ordered up one stack and down
// the next, so that any few atoms in a row lie close together. Those are the clusters of the neighbour lists, with no
// gaps to pad.
#pragma once

#include <algorithm>

#include "kernels/device/atomic.hpp"
#include "kernels/md/atoms/clusters.hpp"
#include "kernels/md/atoms/intervals.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// A grid of bins. Those at its edges reach outwards for ever.
struct BinGrid {
  Xyz low;
  Xyz width;
  Xyz inverse_width;
  Int3 counts;

  /// The edges of the rows along each axis, which replace `low` and the widths. Null for an even grid.
  std::array<const double*, 3> edges{};

  /// The width of stack that gives the most compact clusters. A few atoms fill its width less well than their share of
  /// its height, so it is wider than a cube of them.
  static double stack_width(double volume_per_atom) { return std::cbrt(1.5 * cluster_size * volume_per_atom); }

  static BinGrid even(const Xyz& low, const Xyz& size, const Int3& counts) {
    return {low,
            {size[0] / counts[0], size[1] / counts[1], size[2] / counts[2]},
            {counts[0] / size[0], counts[1] / size[1], counts[2] / size[2]},
            counts};
  }

  /// A grid with about one atom to a bin, for this many atoms spread over `size`.
  static BinGrid over(const Xyz& low, const Xyz& size, double atoms) {
    const double most_bins = std::max(atoms, 1.0);
    const double side = stack_width(size[0] * size[1] * size[2] / most_bins);
    const double along_x = std::clamp(std::round(size[0] / side), 1.0, most_bins);
    const double along_y = std::clamp(std::round(size[1] / side), 1.0, std::ceil(most_bins / along_x));
    const double along_z = std::ceil(most_bins / along_x / along_y);
    return even(low, size, {static_cast<int>(along_x), static_cast<int>(along_y), static_cast<int>(along_z)});
  }

  A2_FORMULA bool is_even() const { return edges[0] == nullptr; }
  int bins() const { return counts[0] * counts[1] * counts[2]; }

  /// The row of bins that holds a coordinate.
  A2_FORMULA int along(int axis, double x) const {
    if (!is_even()) return interval_of(x, edges[axis], counts[axis]);
    const double place = (x - low[axis]) * inverse_width[axis];
    const double last = counts[axis] - 1;
    const double inside = place > 0 ? place : 0;
    return static_cast<int>(inside < last ? inside : last);
  }

  /// The distance between an interval and a row of bins.
  A2_FORMULA double gap(int axis, int row, double from, double to) const {
    const double edge = is_even() ? low[axis] + row * width[axis] : edges[axis][row];
    const double far_edge = is_even() ? edge + width[axis] : edges[axis][row + 1];
    const double ahead = row > 0 ? edge - to : 0;
    const double behind = row + 1 < counts[axis] ? from - far_edge : 0;
    const double wider = ahead > behind ? ahead : behind;
    return wider > 0 ? wider : 0;
  }

  /// Numbers the steps of all rows in one sequence, in which odd rows run backwards.
  A2_FORMULA static int snake(int row, int step, int steps) {
    return row * steps + (row % 2 == 0 ? step : steps - 1 - step);
  }
  A2_FORMULA int stack(int x, int y) const { return snake(y, x, counts[0]); }
  A2_FORMULA int bin(int in_stack, int z) const { return snake(in_stack, z, counts[2]); }
  A2_FORMULA int bin_of(const Xyz& p) const { return bin(stack(along(0, p[0]), along(1, p[1])), along(2, p[2])); }
};

/// A counting sort of atoms or ghosts by bin: `count`, a scan, `FillBins` and `place_of`. Its order follows from the
/// positions alone, however the threads ran and the atoms arrived.
template <class Source>
struct Sorting {
  /// The items that a bin holds before it counts as crowded, which few do if the items fill the grid evenly.
  static constexpr int roomy = 3;

  Source source;
  BinGrid grid;
  int* counts;      ///< Each bin's count. They are zero between sorts.
  int* starts;      ///< Each bin's offset: the scan of the counts.
  int* bins;        ///< Each item's bin; -1 for one that is left out.
  int* places;      ///< Each item's place within its bin in `binned`.
  int* binned;      ///< The items by bin, in any order within one.
  Index* crowding;  ///< About the number of pairs of items in crowded bins, until `FillBins` zeroes it; or null.

  /// Counts an item in its bin, and returns whether it has one.
  A2_FORMULA bool count(Index n) const {
    const int bin = bins[n] = source.includes(n) ? grid.bin_of(source.position(n)) : -1;
    if (bin < 0) return false;
    const int place = places[n] = atomic_increment(counts + bin);
    if (place >= roomy && crowding != nullptr) atomic_add(crowding, Index{place + 1 - roomy});
    return true;
  }

  /// An item's place in sorted order, for which it counts those of its bin that come before it.
  A2_FORMULA int place_of(Index n) const {
    const int bin = bins[n];
    const bool descends = bin / grid.counts[2] % 2 != 0;
    int place = starts[bin];
    for (int slot = starts[bin]; slot < starts[bin + 1]; ++slot) {
      const int other = binned[slot];
      if (other != n && is_below(other, n) != descends) ++place;
    }
    return place;
  }

  A2_FORMULA bool is_below(Index first, Index second) const {
    const Xyz a = source.position(first);
    const Xyz b = source.position(second);
    if (a[2] != b[2]) return a[2] < b[2];
    if (a[1] != b[1]) return a[1] < b[1];
    return a[0] != b[0] ? a[0] < b[0] : first < second;
  }
};

template <class Source>
struct CountBins {
  Sorting<Source> sort;

  A2_FORMULA void operator()(Index n) const { sort.count(n); }
};

/// Puts each item in its bin, and leaves the counters at zero for the next sort.
template <class Source>
struct FillBins {
  Sorting<Source> sort;

  A2_FORMULA void operator()(Index n) const {
    if (n == 0 && sort.crowding != nullptr) *sort.crowding = 0;
    const int bin = sort.bins[n];
    if (bin < 0) return;
    const int place = sort.places[n];
    sort.binned[sort.starts[bin] + place] = static_cast<int>(n);
    if (place == 0) sort.counts[bin] = 0;
  }
};

/// Lists the item that goes in each place, for a source that leaves none out.
template <class Source>
struct OrderBins {
  Sorting<Source> sort;
  int* order;

  A2_FORMULA void operator()(Index n) const { order[sort.place_of(n)] = static_cast<int>(n); }
};

}  // namespace a2::md
