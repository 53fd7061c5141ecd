// The separate regions into which solids divide the fluid, by union-find over runs of cells along x.
#pragma once

#include "kernels/flow/solids/geometry/immersed_grid.hpp"

namespace a2::flow {

/// Consecutive open cells of a row, between which fluid can pass. Cells are numbered in the whole grid, with x fastest.
struct FluidRun {
  Index first, count;
  bool has_inflow, has_outflow;  ///< Whether fluid crosses the domain's faces from it. A far field is an outflow.
};

/// An open face between two runs.
struct FluidPassage {
  Index cell, neighbour;  ///< The cells above it and below it.
  bool closes_x;          ///< Whether it is the periodic face of x.
};

/// How the cells of a part of the grid connect. The lists of separate parts may be joined in any order.
struct FluidGraph {
  std::vector<FluidRun> runs;
  std::vector<FluidPassage> passages;
};

FluidGraph fluid_graph(const ImmersedGrid& grid);

struct FluidRegion {
  Index first_cell, cells;
  bool has_inflow, has_outflow;
  bool passes_along_x;  ///< Whether fluid can go right through a periodic x in it.
};

/// The regions of a whole grid's graph, the largest first.
std::vector<FluidRegion> fluid_regions(FluidGraph graph);

}  // namespace a2::flow
