// The sizes of the solids as the grid has them. Surveys of separate cells add up.
#pragma once

#include <cmath>

#include "kernels/flow/solids/geometry/immersed_grid.hpp"

namespace a2::flow {

/// One solid, in its own coordinates.
struct SolidSurvey {
  double centres_inside = 0;
  double volume = 0;
  Xyz moment{};  ///< The volume times the centroid.
  double area = 0;
  double thin_area = 0;        ///< The part of the area behind which the solid is thinner than a cell.
  double spacing_by_area = 0;  ///< The integral over the area of the grid's spacing along the normal.
  double speed = 0;            ///< The integral over the area, summed over some times, of the surface's speed.
  double normal_speed = 0;     ///< The same of the component along the normal.
  double blowing = 0;          ///< The same, with its sign.
  Xyz excess_fluid{};          ///< The fluid's volume, less that of the control volumes of each component in it.
  std::array<Xyz, 3> moment_of_excess{};

  // These are extremes, and not sums.
  double cfl_rate = 0;  ///< Of the surface's velocity.
  BoundingBox bounds{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};

  void add(const SolidSurvey& other);
  Xyz centroid() const { return {moment[0] / volume, moment[1] / volume, moment[2] / volume}; }
  double width(int axis) const { return bounds.high[axis] - bounds.low[axis]; }
};

/// Surveys each solid in the grid's own cells.
std::vector<SolidSurvey> survey_solids(const ImmersedGrid& grid);

/// A cell's fluid fraction, less the mean of 1 or 0 for its two faces along an axis, by whether they are in the fluid.
/// Sums of it make up for the steps in the staggered grid's picture of the fluid.
double excess_fluid(const ImmersedGrid& grid, const GridPoint& cell, double fluid, int axis);

/// The solid that holds or cuts a cell or one of its faces, with the cell's centre in its coordinates.
std::optional<PlaceOnSolid> solid_in_cell(const ImmersedGrid& grid, const GridPoint& cell);

}  // namespace a2::flow
