// A survey of where atoms or ghosts are, in a region that they may leave mostly empty.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/bins.hpp"
#include "kernels/md/atoms/scatter.hpp"

namespace a2::md {

/// Counts items in layers along each axis, and in cells, as a functor for each item. The cells are far too many to
/// store, so they share the buckets of a hash table.
template <class Source>
struct CountOccupancy {
  /// The sum of pairs is kept in parts, so that a GPU's additions do not all wait for one another.
  static constexpr int parts = 64;

  Source source;
  BinGrid layers;
  BinGrid cells;
  int* buckets;
  Index bucket_count;
  Index* pairs;      ///< The pairs of items that share a bucket.
  Index* in_layers;  ///< The items in each layer along x, then y, then z.

  A2_FORMULA void operator()(Index n) const {
    if (!source.includes(n)) return;
    const Xyz position = source.position(n);
    std::uint64_t cell = 0;
    Index* along_axis = in_layers;
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      atomic_increment(along_axis + layers.along(axis, position[axis]));
      along_axis += layers.counts[axis];
      cell = cell * cells.counts[axis] + cells.along(axis, position[axis]);
    }
    atomic_add(pairs + n % parts, Index{atomic_increment(buckets + scatter(cell, bucket_count))});
  }
};

}  // namespace a2::md
