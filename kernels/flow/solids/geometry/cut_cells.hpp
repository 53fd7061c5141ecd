// The cells and faces that a surface cuts, with the surface taken as a plane in each: their fluid fractions, and the
// flux through a cut face.
//
// The velocity at a face's middle gives its flux to second order only if it is smooth over the face. At a surface it
// has a kink, and the error is of first order in cell after cell. The kink's own flux restores second order.
#pragma once

#include "kernels/flow/solids/geometry/immersed_grid.hpp"

namespace a2::flow {

/// A cell or a face.
struct FluidFraction {
  double fluid;
  std::optional<PlaceOnSolid> middle;  ///< Its middle, in the coordinates of the solid that holds or cuts it.
};

FluidFraction cell_fraction(const ImmersedGrid& grid, const GridPoint& cell);
FluidFraction face_fraction(const ImmersedGrid& grid, int axis, const GridPoint& face);

/// Whether fluid may cross a face. On a boundary, it must be able to go on through the next one.
bool is_open_face(const ImmersedGrid& grid, int axis, const GridPoint& face);
/// Whether fluid may enter a cell from another.
bool is_open_cell(const ImmersedGrid& grid, const GridPoint& cell);

/// A term of a cut face's flux: a weight times a component of the fluid's velocity, less the solid's own there.
struct FluxTerm {
  int component;
  GridPoint point;
  PlaceOnSolid on_solid;
  double weight;
};

/// The mean velocity through a face, less that at its middle. Its terms lie within one cell of both cells beside it.
/// These fluxes cancel in a cell that is not open, which passes on what it gets to a neighbour that is.
std::vector<FluxTerm> cut_flux(const ImmersedGrid& grid, int axis, const GridPoint& face);

}  // namespace a2::flow
