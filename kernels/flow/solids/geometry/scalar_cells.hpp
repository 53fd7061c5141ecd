// What the solids make of a scalar's cells and faces.
#pragma once

#include "kernels/flow/solids/geometry/cut_cells.hpp"

namespace a2::flow {

class ScalarGeometry {
 public:
  ScalarGeometry(const ImmersedGrid& grid, const ScalarModel& scalar) : grid_(grid), scalar_(scalar) {}

  bool has_value_on(int solid) const { return !scalar_.on_solids[solid].is_flux; }

  /// Whether a cell's centre is in a solid that gives the scalar's value.
  bool is_held(const GridPoint& cell) const {
    return grid_.exists(centre_lattice, cell) && grid_.is_solid(centre_lattice, cell) &&
           has_value_on(grid_.in_solid(centre_lattice, cell).solid);
  }

  /// A cell's link to such a solid, or null.
  const SurfaceLink* link(const GridPoint& cell, Direction side) const {
    const SurfaceLink* const found =
        grid_.exists(centre_lattice, cell) ? grid_.link(centre_lattice, cell, side) : nullptr;
    return found != nullptr && has_value_on(found->end.solid) ? found : nullptr;
  }

  /// A fraction that counts only the solids with a given flux.
  FluidFraction outside_insulation(const FluidFraction& fraction) const {
    return fraction.middle && !has_value_on(fraction.middle->solid) ? fraction : FluidFraction{1, std::nullopt};
  }

  /// The face on one side of a cell. Only a link leads to a cell that is held.
  FluidFraction face(const GridPoint& cell, Direction side) const {
    if (is_held(cell + side) && link(cell, side) == nullptr) return {0, std::nullopt};
    return outside_insulation(face_fraction(grid_, side.axis, face_of(cell, side)));
  }

  /// Whether a cell takes part in the scalar's equation.
  bool has_fluid(const GridPoint& cell) const {
    return grid_.exists(centre_lattice, cell) && !is_held(cell) &&
           std::ranges::any_of(directions, [&](Direction side) { return face(cell, side).fluid > 0; });
  }

 private:
  const ImmersedGrid& grid_;
  const ScalarModel& scalar_;
};

}  // namespace a2::flow
