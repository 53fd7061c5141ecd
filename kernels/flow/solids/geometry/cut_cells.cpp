#include "kernels/flow/solids/geometry/cut_cells.hpp"

#include <cmath>

namespace a2::flow {
namespace {

/// A surface as seen from a point on either side of it, along one of the grid's lines.
struct NearSurface {
  const SurfaceLink* link;
  Direction towards;
  double distance;

  PlaceOnSolid origin() const { return {link->end.solid, moved(link->end.place, towards, -distance)}; }
};

std::optional<NearSurface> surface_from(const ImmersedGrid& grid, int lattice, const GridPoint& point,
                                        Direction towards) {
  const bool is_solid = grid.is_solid(lattice, point);
  if (is_solid && !grid.exists(lattice, point + towards)) return std::nullopt;
  const SurfaceLink* const link =
      is_solid ? grid.link(lattice, point + towards, towards.opposite()) : grid.link(lattice, point, towards);
  if (link == nullptr) return std::nullopt;
  return NearSurface{link, towards, is_solid ? grid.step(lattice, point, towards) - link->distance : link->distance};
}

/// The surfaces on either side of a cell's or a face's middle, along the axis of it that crosses one most squarely.
std::vector<NearSurface> surfaces_through(const ImmersedGrid& grid, int lattice, const GridPoint& point) {
  std::vector<NearSurface> found;
  if (!grid.is_near_surface(point)) return found;
  for (const Direction towards : directions) {
    if (towards.axis == lattice) continue;
    if (const auto surface = surface_from(grid, lattice, point, towards)) found.push_back(*surface);
  }
  if (found.empty()) return found;
  const auto squareness = [&](const NearSurface& surface) {
    return std::abs(surface.link->normal[surface.towards.axis]) * grid.extent(lattice, point, surface.towards.axis);
  };
  const int axis = std::ranges::max(found, {}, squareness).towards.axis;
  std::erase_if(found, [&](const NearSurface& surface) { return surface.towards.axis != axis; });
  return found;
}

/// The mean of max(0, t)^power, where t is `middle` plus a uniform deviate within each of the spreads either way.
double mean_of_ramp(int power, double middle, std::span<const double> spreads) {
  if (spreads.empty()) return middle > 0 ? std::pow(middle, power) : 0;
  const double spread = spreads.front();
  const auto mean = [&](int of_power, double about) { return mean_of_ramp(of_power, about, spreads.subspan(1)); };
  if (spread < ImmersedGrid::tolerance) return mean(power, middle);
  return (mean(power + 1, middle + spread) - mean(power + 1, middle - spread)) / (2 * spread * (power + 1));
}

/// How far a cell or a face reaches beyond a surface, over its width: the mean of that depth to a power.
double mean_depth(const ImmersedGrid& grid, int lattice, const GridPoint& point, const NearSurface& surface,
                  int power) {
  const int axis = surface.towards.axis;
  const Xyz& normal = surface.link->normal;
  const double width = grid.extent(lattice, point, axis);
  std::array<double, 2> spreads{};
  for (const int turn : {1, 2}) {
    const int across = (axis + turn) % 3;
    const double rise = std::abs(normal[across]) * grid.extent(lattice, point, across);
    if (across != lattice && rise > 0 && !grid.model().grid.axis(across).is_flat())
      spreads[turn - 1] = std::min(rise / (std::abs(normal[axis]) * width), 1.0) / 2;
  }
  const double depth = 0.5 - surface.distance / width;
  if (depth + spreads[0] + spreads[1] < ImmersedGrid::tolerance) return 0;
  return std::max(0.0, mean_of_ramp(power, depth, spreads) - mean_of_ramp(power, depth - 1, spreads));
}

FluidFraction fraction_around(const ImmersedGrid& grid, int lattice, const GridPoint& point) {
  const bool is_solid = grid.is_solid(lattice, point);
  FluidFraction fraction{is_solid ? 0.0 : 1.0, std::nullopt};
  if (is_solid) fraction.middle = grid.in_solid(lattice, point);
  for (const NearSurface& surface : surfaces_through(grid, lattice, point)) {
    const double beyond = mean_depth(grid, lattice, point, surface, 1);
    fraction.fluid += is_solid ? beyond : -beyond;
    if (beyond > 0 && !fraction.middle) fraction.middle = surface.origin();
  }
  fraction.fluid = std::clamp(fraction.fluid, is_solid ? 0 : ImmersedGrid::tolerance, 1.0);
  return fraction;
}

/// The flux of the kink on one face. Relative to the solid, the velocity is taken to grow linearly from the surface to
/// the nearest point beyond the face's middle that is in the fluid.
std::vector<FluxTerm> flux_of_kink(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  constexpr double greatest_weight = 0.25;  // On even cells, none exceeds a sixth.
  std::vector<FluxTerm> terms;
  if (grid.model().grid.axis(axis).is_flat() || grid.is_on_boundary(axis, face)) return terms;
  const bool is_solid = grid.is_solid(axis, face);
  for (const NearSurface& surface : surfaces_through(grid, axis, face)) {
    const Direction into_fluid = is_solid ? surface.towards : surface.towards.opposite();
    const GridPoint point = face + into_fluid;
    if (!is_solid && (!grid.exists(axis, point) || grid.link(axis, face, into_fluid) != nullptr)) continue;
    const double height = surface.link->distance + (is_solid ? 0 : grid.step(axis, face, into_fluid));
    const double mean_height = mean_depth(grid, axis, face, surface, 2) / 2 * grid.extent(axis, face, into_fluid.axis);
    if (mean_height == 0) continue;
    const auto& [solid, place] = surface.link->end;
    terms.push_back(
        {axis, point, {solid, moved(place, into_fluid, height)}, std::min(mean_height / height, greatest_weight)});
  }
  return terms;
}

/// For a cell that is not open, the side through which it passes on its fluxes: that of the open neighbour with the
/// most fluid, among those that have all their terms within reach. If there is none, it gets no fluxes.
std::optional<Direction> outlet_of(const ImmersedGrid& grid, const GridPoint& cell) {
  std::vector<GridPoint> points;
  for (const Direction side : directions) {
    for (const FluxTerm& term : flux_of_kink(grid, side.axis, face_of(cell, side))) points.push_back(term.point);
  }
  std::optional<Direction> outlet;
  double most_fluid = -1;
  for (const Direction side : directions) {
    const GridPoint neighbour = cell + side;
    const auto is_in_reach = [&](const GridPoint& point) {
      return std::abs(point[side.axis] - neighbour[side.axis]) < 2;
    };
    if (points.empty() || !grid.exists(centre_lattice, neighbour) || !std::ranges::all_of(points, is_in_reach) ||
        !is_open_cell(grid, neighbour))
      continue;
    if (const double fluid = cell_fraction(grid, neighbour).fluid; fluid > most_fluid) {
      most_fluid = fluid;
      outlet = side;
    }
  }
  return outlet;
}

/// The flux of the kink, unless a cell beside the face could not pass it on.
std::vector<FluxTerm> passable_flux(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  std::vector<FluxTerm> terms = flux_of_kink(grid, axis, face);
  for (const GridPoint& cell : {face + Direction{axis, -1}, face}) {
    if (!terms.empty() && !is_open_cell(grid, cell) && !outlet_of(grid, cell)) terms.clear();
  }
  return terms;
}

/// The flux through a cell's outlet that cancels those through its other faces.
std::vector<FluxTerm> flux_through_outlet(const ImmersedGrid& grid, const GridPoint& cell, Direction outlet) {
  std::vector<FluxTerm> terms;
  for (const Direction side : directions) {
    if (side == outlet) continue;
    const double areas = grid.extent(centre_lattice, cell, outlet.axis) / grid.extent(centre_lattice, cell, side.axis);
    for (FluxTerm term : passable_flux(grid, side.axis, face_of(cell, side))) {
      term.weight *= -outlet.sign * side.sign * areas;
      terms.push_back(term);
    }
  }
  return terms;
}

}  // namespace

FluidFraction cell_fraction(const ImmersedGrid& grid, const GridPoint& cell) {
  return fraction_around(grid, centre_lattice, cell);
}

FluidFraction face_fraction(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  return fraction_around(grid, axis, face);
}

bool is_open_face(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  if (grid.is_solid(axis, face)) return false;
  if (!grid.is_on_boundary(axis, face)) return true;
  const bool is_low = face[axis] == 0;
  return grid.model().faces[axis][is_low ? 0 : 1].is_open() &&
         !grid.is_solid(axis, face + Direction{axis, is_low ? 1 : -1});
}

bool is_open_cell(const ImmersedGrid& grid, const GridPoint& cell) {
  return std::ranges::any_of(directions, [&](Direction side) {
    return !grid.model().grid.axis(side.axis).is_flat() && is_open_face(grid, side.axis, face_of(cell, side));
  });
}

std::vector<FluxTerm> cut_flux(const ImmersedGrid& grid, int axis, const GridPoint& face) {
  if (grid.is_on_boundary(axis, face) || grid.model().grid.axis(axis).is_flat()) return {};
  const GridPoint below = face + Direction{axis, -1};
  for (const auto& [cell, side] : {std::pair(below, Direction{axis, 1}), std::pair(face, Direction{axis, -1})}) {
    const bool may_be_outlet = !is_open_cell(grid, cell) && is_open_cell(grid, cell + side);
    if (may_be_outlet && outlet_of(grid, cell) == side) return flux_through_outlet(grid, cell, side);
  }
  return passable_flux(grid, axis, face);
}

}  // namespace a2::flow
