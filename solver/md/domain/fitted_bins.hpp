// Bins for atoms that leave much of their region empty, as a droplet or a slab does. Where the atoms are dense the rows
// are as wide as in an even system of that density, and one row spans any gap.
#pragma once

#include <vector>

#include "kernels/md/atoms/box.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// What a survey has found of the items in a region.
struct Occupancy {
  Region region;
  std::array<std::vector<Index>, 3> in_layers;  ///< The items in equal layers along each axis.
  double local_density;                         ///< The mean density around an item. For a dilute gas it is mere noise.
};

/// The edges of a grid's rows along each axis. The outermost bound the layers that hold items.
using BinEdges = std::array<std::vector<double>, 3>;

/// Fits at most `most_bins` to the items, of which there must be some.
BinEdges fit_bins(const Occupancy& occupancy, double most_bins);

}  // namespace a2::md
