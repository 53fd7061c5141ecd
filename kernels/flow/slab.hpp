// One rank's part of the flow, as the formulas see it.
#pragma once

#include "kernels/flow/clock.hpp"
#include "kernels/flow/field.hpp"

namespace a2 {

struct Physics {
  double viscosity = 0;
  Vector body_force{};
  bool holds_bulk_velocity = false;
  double bulk_velocity = 0;
  double frame_velocity = 0;  ///< Of the grid, along x. It enters advection alone: stored velocities are the lab's.
  Vector low_wall_velocity{};
  Vector high_wall_velocity{};
};

/// Along z, for a plane of cells and the face below it.
struct PlaneMetrics {
  double height;
  double inv_height;
  double inv_gap;       ///< Between this plane's centres and those below.
  double own_share;     ///< This plane's height over that gap.
  double permeability;  ///< 0 if the face is a wall, else 1.
};

struct Slab {
  int nx, ny, nz;
  double inv_dx, inv_dy;        ///< 0 along a flat axis.
  double inv_volume;            ///< 1 / (nx ny Lz), which makes a sum weighted by height a mean over the domain.
  const PlaneMetrics* metrics;  ///< For k from -1 to nz.
  Physics physics;
  Controls* controls;

  VectorField velocity;   ///< With halo planes.
  VectorField predicted;  ///< Before the projection. Its halo planes read as zero.
  VectorField tendency;   ///< Of the previous stage.
  Field pressure;

  A2_FORMULA Cell cell(int i, int j, int k) const { return periodic_cell(i, j, k, nx, ny); }
};

}  // namespace a2
