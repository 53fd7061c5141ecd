#include "solver/flow/solids/case/open_faces.hpp"

#include <fmt/format.h>

#include "kernels/flow/solids/geometry/cut_cells.hpp"
#include "solver/flow/case/boundary_case.hpp"

namespace a2::flow {
namespace {

bool is_open_neighbour(const ImmersedGrid& grid, int axis, const GridPoint& face, Direction side) {
  return side.axis != axis && !grid.model().grid.axis(side.axis).is_flat() && grid.exists(axis, face + side) &&
         is_open_face(grid, axis, face + side);
}

/// The fluid's area that an open cell of an inflow stands for, over its own. A cell whose middle is in a solid shares
/// its fluid out among its open neighbours.
double opening_of_inflow(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  double opening = face_fraction(grid, axis, face).fluid;
  for (const Direction side : directions) {
    const GridPoint next = face + side;
    if (side.axis == axis || !grid.exists(axis, next) || !grid.is_solid(axis, next)) continue;
    const auto takers =
        std::ranges::count_if(directions, [&](Direction other) { return is_open_neighbour(grid, axis, next, other); });
    opening += face_fraction(grid, axis, next).fluid * grid.extent(axis, next, side.axis) /
               grid.extent(axis, face, side.axis) / static_cast<double>(takers);
  }
  return opening;
}

}  // namespace

void cover_open_face(io::CaseFile& file, FlowModel& model, int axis, int side) {
  CellRanges layer{};
  for (int n = 0; n < 3; ++n) layer[n] = {0, model.grid.axis(n).cells()};
  layer[axis] = {side * (layer[axis].end - 1), side * (layer[axis].end - 1) + 1};
  const ImmersedGrid grid(model, layer);
  const bool is_inflow = model.faces[axis][side].type == FaceType::inflow;
  std::vector<double> openings;
  std::optional<int> sliding;
  grid.for_each_cell([&](const GridPoint& cell) {
    const GridPoint face = face_of(cell, {axis, 2 * side - 1});
    const bool is_open = is_open_face(grid, axis, face);
    openings.push_back(is_open && is_inflow ? opening_of_inflow(grid, axis, face) : (is_open ? 1 : 0));
    if (!grid.is_solid(axis, face)) return;
    if (const int solid = grid.in_solid(axis, face).solid; !model.solids[solid].velocity[axis].is_zero())
      sliding = solid;
  });

  const std::string key = key_of_face(file, "boundary", axis, side);
  if (std::ranges::max(openings) == 0) file.complain(key, "is sealed off: solids cover all of it");
  if (sliding) {
    file.complain(model.solids[*sliding].key + ".velocity",
                  fmt::format("would carry fluid through {}, which the solid blocks. End the solid short of that face, "
                              "or move a wall of the domain instead",
                              key));
  }
  if (std::ranges::count(openings, 1) < std::ssize(openings)) model.openings[axis][side] = std::move(openings);
}

}  // namespace a2::flow
