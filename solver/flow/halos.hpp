#pragma once

#include "kernels/flow/grid.hpp"
#include "kernels/flow/projection.hpp"
#include "solver/comm/exchange.hpp"

namespace a2 {

/// Fills the velocity's halo planes, from the neighbouring slabs or from the walls.
class Halos {
 public:
  Halos(Team& team, const Grid& grid, const Slab& slab);

  void start() { exchange_.start(); }
  void finish();

 private:
  Device& device_;
  Index plane_cells_;
  std::vector<MirrorInWall> walls_;
  Exchange exchange_;
};

}  // namespace a2
