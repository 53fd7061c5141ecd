// Spatial sorting into bins, or linked cells. The bins form stacks along z, and atoms are ordered up one stack and down
// the next, so that any few atoms in a row lie close together. Those are the clusters of the neighbour lists, with no
// gaps to pad.
#pragma once

#include <algorithm>

#include "kernels/device/atomic.hpp"
#include "kernels/md/atoms/clusters.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// A grid of bins. Those at its edges reach outwards for ever.
struct BinGrid {
  Xyz low;
  Xyz width;
  Xyz inverse_width;
  Int3 counts;

  /// The width of stack that gives the most compact clusters. A few atoms fill its width less well than their share of
  /// its height, so it is wider than a cube of them.
  static double stack_width(double volume_per_atom) { return std::cbrt(1.5 * cluster_size * volume_per_atom); }

  /// A grid with about one atom to a bin, for this many atoms spread over `size`.
  static BinGrid over(const Xyz& low, const Xyz& size, double atoms) {
    const double most_bins = std::max(atoms, 1.0);
    const double side = stack_width(size[0] * size[1] * size[2] / most_bins);
    const double along_x = std::clamp(std::round(size[0] / side), 1.0, most_bins);
    const double along_y = std::clamp(std::round(size[1] / side), 1.0, std::ceil(most_bins / along_x));
    const double along_z = std::ceil(most_bins / along_x / along_y);
    return {low,
            {size[0] / along_x, size[1] / along_y, size[2] / along_z},
            {along_x / size[0], along_y / size[1], along_z / size[2]},
            {static_cast<int>(along_x), static_cast<int>(along_y), static_cast<int>(along_z)}};
  }

  int bins() const { return counts[0] * counts[1] * counts[2]; }

  /// The row of bins that holds a coordinate.
  A2_FORMULA int along(int axis, double x) const {
    const double place = (x - low[axis]) * inverse_width[axis];
    const double last = counts[axis] - 1;
    const double inside = place > 0 ? place : 0;
    return static_cast<int>(inside < last ? inside : last);
  }

  /// The distance between an interval and a row of bins.
  A2_FORMULA double gap(int axis, int row, double from, double to) const {
    const double edge = low[axis] + row * width[axis];
    const double ahead = row > 0 ? edge - to : 0;
    const double behind = row + 1 < counts[axis] ? from - (edge + width[axis]) : 0;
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

/// A counting sort of atoms or ghosts by bin: `CountBins`, a scan, `FillBins` and `OrderBins`. Its order follows from
/// the positions alone, however the threads ran and the atoms arrived.
template <class Source>
struct Sorting {
  Source source;
  BinGrid grid;
  int* starts;  ///< Each bin's count, and after the scan its offset.
  int* bins;    ///< Each item's bin; -1 for one that is left out.
  int* places;  ///< Each item's place within its bin in `binned`.
  int* binned;  ///< The items by bin, in any order within one.
  int* order;   ///< The result: the item that goes in each place.
};

template <class Source>
struct CountBins {
  Sorting<Source> sort;

  A2_FORMULA void operator()(Index n) const {
    const int bin = sort.bins[n] = sort.source.includes(n) ? sort.grid.bin_of(sort.source.position(n)) : -1;
    if (bin >= 0) sort.places[n] = atomic_increment(sort.starts + bin);
  }
};

template <class Source>
struct FillBins {
  Sorting<Source> sort;

  A2_FORMULA void operator()(Index n) const {
    if (const int bin = sort.bins[n]; bin >= 0) sort.binned[sort.starts[bin] + sort.places[n]] = static_cast<int>(n);
  }
};

/// Orders the items within each bin: each counts those that come before it.
template <class Source>
struct OrderBins {
  Sorting<Source> sort;

  A2_FORMULA void operator()(Index n) const {
    const int bin = sort.bins[n];
    if (bin < 0) return;
    const bool descends = bin / sort.grid.counts[2] % 2 != 0;
    int place = sort.starts[bin];
    for (int slot = sort.starts[bin]; slot < sort.starts[bin + 1]; ++slot) {
      const int other = sort.binned[slot];
      if (other != n && is_below(other, n) != descends) ++place;
    }
    sort.order[place] = static_cast<int>(n);
  }

  A2_FORMULA bool is_below(Index first, Index second) const {
    const Xyz a = sort.source.position(first);
    const Xyz b = sort.source.position(second);
    if (a[2] != b[2]) return a[2] < b[2];
    if (a[1] != b[1]) return a[1] < b[1];
    return a[0] != b[0] ? a[0] < b[0] : first < second;
  }
};

}  // namespace a2::md
