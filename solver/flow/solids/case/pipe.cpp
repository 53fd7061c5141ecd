#include "solver/flow/solids/case/pipe.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/flow/solids/geometry/cut_cells.hpp"

namespace a2::flow {
namespace {

using PointInSection = std::complex<double>;

/// The circle that fits some points all around it, by fixed-point iteration from a centre nearby.
Pipe fit_circle(const std::vector<PointInSection>& points, PointInSection centre) {
  const auto count = static_cast<double>(points.size());
  double radius = 0;
  for (int iteration = 0; iteration < 60; ++iteration) {
    radius = 0;
    for (const PointInSection point : points) radius += std::abs(point - centre) / count;
    PointInSection misfit;
    for (const PointInSection point : points)
      misfit += (point - centre) * (1 - radius / std::abs(point - centre)) / count;
    centre += misfit;
  }
  return {centre.real(), centre.imag(), radius};
}

}  // namespace

std::optional<Pipe> find_pipe(const FlowModel& model) {
  const Grid& whole = model.grid;
  const auto is_straight = [&](const SolidModel& solid) {
    return (!solid.varies_along[0] || whole.x.is_flat()) && solid.velocity[0].is_zero();
  };
  if (!whole.x.periodic() || !std::ranges::all_of(model.solids, is_straight)) return std::nullopt;

  const ImmersedGrid grid(model, {Range{0, 1}, {0, whole.y.cells()}, {0, whole.z.cells()}});
  std::vector<PointInSection> on_wall;
  PointInSection moment;
  double area = 0;
  grid.for_each_cell([&](const GridPoint& cell) {
    const Xyz centre = grid.position(centre_lattice, cell);
    const double fluid = cell_fraction(grid, cell).fluid * grid.volume(centre_lattice, cell) / whole.x.width(0);
    area += fluid;
    moment += fluid * PointInSection(centre[1], centre[2]);
    for (const Direction towards : directions) {
      const SurfaceLink* const link = grid.link(centre_lattice, cell, towards);
      if (link == nullptr) continue;
      const Xyz end = moved(centre, towards, link->distance);
      on_wall.emplace_back(end[1], end[2]);
    }
  });
  constexpr std::size_t fewest_points = 12;
  if (on_wall.size() < fewest_points) return std::nullopt;

  const Pipe pipe = fit_circle(on_wall, moment / area);
  const auto is_on_circle = [&](PointInSection point) {
    return std::abs(std::abs(point - PointInSection(pipe.y, pipe.z)) / pipe.radius - 1) < 0.01;
  };
  const bool fills_circle = std::abs(area / (std::numbers::pi * pipe.radius * pipe.radius) - 1) < 0.03;
  const bool has_fluid_inside = std::abs(moment / area - PointInSection(pipe.y, pipe.z)) < 0.03 * pipe.radius &&
                                std::ranges::none_of(model.solids, [&](const SolidModel& solid) {
                                  return solid.shape->contains_point({whole.x.centre(0), pipe.y, pipe.z});
                                });
  return std::ranges::all_of(on_wall, is_on_circle) && fills_circle && has_fluid_inside ? std::optional(pipe)
                                                                                        : std::nullopt;
}

}  // namespace a2::flow
