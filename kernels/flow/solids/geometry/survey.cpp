#include "kernels/flow/solids/geometry/survey.hpp"

#include <numeric>
#include "kernels/flow/solids/geometry/cut_cells.hpp"

namespace a2::flow {
namespace {

void add_scaled_place(Xyz& sum, double weight, const Xyz& place) {
  for (int axis = 0; axis < 3; ++axis) sum[axis] += weight * place[axis];
}

/// Whether the line of a link is back in the fluid within a cell, through a surface that faces the other way. A solid
/// that a periodic face cuts, as it does the wall of a pipe that fills the box, parts only fluid from its own image,
/// and does not count.
bool is_thin(const ImmersedGrid& grid, const GridPoint& cell, Direction towards, const SurfaceLink& link) {
  const Axis& axis = grid.model().grid.axis(towards.axis);
  double thickness = -link.distance;
  for (GridPoint point = cell; thickness < 2 * grid.step(centre_lattice, cell, towards);) {
    if (face_of(point, towards)[towards.axis] % axis.cells() == 0) return false;
    thickness += grid.step(centre_lattice, point, towards);
    point = point + towards;
    if (grid.is_solid(centre_lattice, point)) {
      if (thickness > grid.extent(centre_lattice, point, towards.axis)) return false;
      continue;
    }
    const SurfaceLink* const back = grid.link(centre_lattice, point, towards.opposite());
    const double width =
        std::min(grid.extent(centre_lattice, cell, towards.axis), grid.extent(centre_lattice, point, towards.axis));
    if (back == nullptr || thickness - back->distance >= (1 - 10 * ImmersedGrid::tolerance) * width) return false;
    return std::inner_product(link.normal.begin(), link.normal.end(), back->normal.begin(), 0.0) < -0.1;
  }
  return false;
}

void add_motion(const ImmersedGrid& grid, const GridPoint& cell, const SurfaceLink& link, double area,
                SolidSurvey& survey) {
  const SolidModel& solid = grid.model().solids[link.end.solid];
  const bool changes = std::ranges::any_of(solid.velocity, [](const auto& part) { return part.in_time.has_value(); });
  const int instants = changes ? 12 : 1;
  for (int n = 0; n < instants; ++n) {
    double along_normal = 0;
    double squared = 0;
    double cfl_rate = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double velocity = solid.velocity[axis].sample(link.end.place, std::max(0, 2 * n - 1));
      along_normal += velocity * link.normal[axis];
      squared += velocity * velocity;
      const double past_grid = velocity - (axis == 0 ? grid.model().physics.frame_velocity : 0);
      if (!grid.model().grid.axis(axis).is_flat())
        cfl_rate += std::abs(past_grid) / grid.extent(centre_lattice, cell, axis);
    }
    survey.speed += std::sqrt(squared) * area;
    survey.normal_speed += std::abs(along_normal) * area;
    survey.blowing += along_normal * area;
    survey.cfl_rate = std::max(survey.cfl_rate, cfl_rate);
  }
}

/// A link stands for its cell's cross-section, of which the normal's component makes a share of the true area.
void add_link(const ImmersedGrid& grid, const GridPoint& cell, Direction towards, const SurfaceLink& link,
              SolidSurvey& survey) {
  const double width = grid.extent(centre_lattice, cell, towards.axis);
  const double area = grid.volume(centre_lattice, cell) / width * std::abs(link.normal[towards.axis]);
  survey.area += area;
  survey.spacing_by_area += area * width;
  if (is_thin(grid, cell, towards, link)) survey.thin_area += area;
  if (grid.model().solids[link.end.solid].moves()) add_motion(grid, cell, link, area, survey);
}

/// A solid cell's centre, stretched to the domain's faces that it lies beside.
BoundingBox reach_of(const ImmersedGrid& grid, const GridPoint& cell, const Xyz& centre) {
  BoundingBox reach{centre, centre};
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = grid.model().grid.axis(axis);
    const auto ends_at = [&](int n, int sign) {
      return cell[axis] == n && grid.is_solid(axis, face_of(cell, {axis, sign}));
    };
    if (ends_at(0, -1)) reach.low[axis] -= along.width_beside(0) / 2;
    if (ends_at(along.cells() - 1, 1)) reach.high[axis] += along.width_beside(1) / 2;
  }
  return reach;
}

void add_volume(const ImmersedGrid& grid, const GridPoint& cell, std::vector<SolidSurvey>& surveys) {
  const std::optional<PlaceOnSolid> centre = solid_in_cell(grid, cell);
  if (!centre) return;
  SolidSurvey& survey = surveys[centre->solid];
  const double volume = grid.volume(centre_lattice, cell);
  const double fluid = cell_fraction(grid, cell).fluid;
  survey.volume += (1 - fluid) * volume;
  add_scaled_place(survey.moment, (1 - fluid) * volume, centre->place);
  for (int axis = 0; axis < 3; ++axis) {
    const double excess = excess_fluid(grid, cell, fluid, axis) * volume;
    survey.excess_fluid[axis] += excess;
    add_scaled_place(survey.moment_of_excess[axis], excess, centre->place);
  }
  if (!grid.is_solid(centre_lattice, cell)) return;
  ++survey.centres_inside;
  survey.bounds.widen_to(reach_of(grid, cell, centre->place));
}

}  // namespace

void SolidSurvey::add(const SolidSurvey& other) {
  for (const auto sum :
       {&SolidSurvey::centres_inside, &SolidSurvey::volume, &SolidSurvey::area, &SolidSurvey::thin_area,
        &SolidSurvey::spacing_by_area, &SolidSurvey::speed, &SolidSurvey::normal_speed, &SolidSurvey::blowing})
    this->*sum += other.*sum;
  add_scaled_place(moment, 1, other.moment);
  add_scaled_place(excess_fluid, 1, other.excess_fluid);
  for (int axis = 0; axis < 3; ++axis) add_scaled_place(moment_of_excess[axis], 1, other.moment_of_excess[axis]);
  cfl_rate = std::max(cfl_rate, other.cfl_rate);
  bounds.widen_to(other.bounds);
}

double excess_fluid(const ImmersedGrid& grid, const GridPoint& cell, double fluid, int axis) {
  const auto half_if_fluid = [&](int sign) { return grid.is_solid(axis, face_of(cell, {axis, sign})) ? 0 : 0.5; };
  return fluid - half_if_fluid(-1) - half_if_fluid(1);
}

std::optional<PlaceOnSolid> solid_in_cell(const ImmersedGrid& grid, const GridPoint& cell) {
  if (grid.is_solid(centre_lattice, cell)) return grid.in_solid(centre_lattice, cell);
  if (!grid.is_near_surface(cell)) return std::nullopt;
  if (const FluidFraction fraction = cell_fraction(grid, cell); fraction.middle) return fraction.middle;
  for (const Direction side : directions) {
    if (!grid.is_solid(side.axis, face_of(cell, side))) continue;
    const auto [solid, place] = grid.in_solid(side.axis, face_of(cell, side));
    return PlaceOnSolid{solid, moved(place, side, -grid.extent(centre_lattice, cell, side.axis) / 2)};
  }
  return std::nullopt;
}

std::vector<SolidSurvey> survey_solids(const ImmersedGrid& grid) {
  std::vector<SolidSurvey> surveys(grid.model().solids.size());
  grid.for_each_cell([&](const GridPoint& cell) {
    add_volume(grid, cell, surveys);
    for (int lattice = 0; lattice <= centre_lattice && grid.is_near_surface(cell); ++lattice) {
      for (const Direction towards : directions) {
        const SurfaceLink* const link = grid.link(lattice, cell, towards);
        if (link == nullptr) continue;
        SolidSurvey& survey = surveys[link->end.solid];
        survey.bounds.widen_to({link->end.place, link->end.place});
        if (lattice == centre_lattice) add_link(grid, cell, towards, *link, survey);
      }
    }
  });
  return surveys;
}

}  // namespace a2::flow
