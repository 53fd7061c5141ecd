#include "solver/flow/solids/solids_summary.hpp"

#include <fmt/ranges.h>

#include "kernels/flow/solids/geometry/cut_cells.hpp"
#include "solver/flow/case/statistics_case.hpp"
#include "solver/flow/output/binned_fields.hpp"

namespace a2::flow {
namespace {

/// The cells below a position, with the share of the one that it lies in. A periodic axis goes on beyond its ends.
double cells_below(const Axis& axis, double position) {
  const double periods = axis.periodic() ? std::floor(position / axis.length()) : 0;
  position -= periods * axis.length();
  const Index cell = cell_at(axis, position);
  return periods * axis.cells() + static_cast<double>(cell) + (position - axis.face(cell)) / axis.width(cell);
}

std::string place_of_region(const Grid& grid, const FluidRegion& region) {
  const Index row = region.first_cell / grid.x.cells();
  return fmt::format("x = {:.4g}, y = {:.4g}, z = {:.4g}", grid.x.centre(region.first_cell % grid.x.cells()),
                     grid.y.centre(row % grid.y.cells()), grid.z.centre(row / grid.y.cells()));
}

/// Whether nothing in a case tells a wake which way to turn, though its stream is fast enough for that.
bool may_stay_symmetric(const FlowCase& flow, const SolidSurvey& survey) {
  constexpr double onset_of_shedding = 47;  // Behind a cylinder.
  const InitialField& initial = flow.initial;
  if (flow.pipe || initial.noise || !initial.velocity || !initial.earlier_run.empty() || flow.precursor) return false;
  if (!(*initial.velocity)[1].is_zero() || !(*initial.velocity)[2].is_zero() || flow.has_moving_solids()) return false;
  const double area = flow.area_of(FaceType::inflow);
  const double speed = area > 0 ? flow.net_inflow / area : std::abs(flow.physics.bulk_velocity);
  const double width = std::min(flow.grid.y.is_flat() ? HUGE_VAL : survey.width(1), survey.width(2));
  const bool is_clear_of_ends = survey.bounds.low[2] > 0 && survey.bounds.high[2] < flow.grid.z.length();
  return is_clear_of_ends && speed * width > onset_of_shedding * flow.physics.viscosity;
}

}  // namespace

std::vector<SolidStrip> strips_in_layer(const ImmersedGrid& grid, int axis, int layer) {
  CellRanges cells = grid.cells();
  cells[axis] = overlap(cells[axis], {layer, layer + 1});
  std::vector<SolidStrip> strips;
  ImmersedGrid::for_each_in(cells, [&](const GridPoint& cell) {
    const double solid = std::round(1000 * (1 - cell_fraction(grid, cell).fluid)) / 1000;
    const SolidStrip own{1.0 * cell[axis == 2 ? 1 : 2], 1.0 * cell[axis == 0 ? 1 : 0], 1, solid};
    if (solid == 0) return;
    const SolidStrip* const last = strips.empty() ? nullptr : &strips.back();
    if (last != nullptr && last->row == own.row && last->first + last->count == own.first && last->solid == solid) {
      ++strips.back().count;
    } else {
      strips.push_back(own);
    }
  });
  return strips;
}

SolidsSummary::SolidsSummary(const FlowCase& flow, const std::vector<SolidSurvey>& surveys, FluidGraph graph)
    : solids_(flow.solids.size()), volume_of_domain_(flow.grid.area_across(0) * flow.grid.x.length()) {
  for (std::size_t n = 0; n < surveys.size(); ++n) solids_[n % solids_.size()].add(surveys[n]);
  description_.tables = faces_of(flow.grid);
  for (std::size_t n = 0; n < solids_.size(); ++n) {
    porosity_ -= solids_[n].volume / volume_of_domain_;
    judge(flow, n);
    if (solids_[n].centres_inside > 0) describe(flow, n);
  }
  if (solids_.empty()) return;
  description_.tables["fluid_volume"] = {fluid_volume()};
  judge_regions(flow, fluid_regions(std::move(graph)));
  if (std::ranges::any_of(solids_, std::bind_front(may_stay_symmetric, std::cref(flow)))) {
    description_.warnings.emplace_back(
        "initial.noise: nothing disturbs the start, so a symmetric wake may stay so long after a real one would shed "
        "vortices. Give initial.noise to disturb it, or set that to 0.");
  }
  if (flow.models_walls()) {
    description_.warnings.emplace_back(
        "les.wall_model acts on the domain's walls alone. The solids have plain no slip, so their friction is too low "
        "unless the grid resolves it.");
  }
  if (const std::optional<Pipe>& pipe = flow.pipe) {
    description_.tables["pipe"] = {pipe->y, pipe->z, pipe->radius};
    description_.lines.push_back(
        fmt::format("a pipe of radius {:.6g}, about y = {:.6g} and z = {:.6g}", pipe->radius, pipe->y, pipe->z));
  }

  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = flow.grid.axis(axis);
    const double middle = solids_[0].volume > 0 ? solids_[0].centroid()[axis] : along.length() / 2;
    const auto cell = static_cast<Index>(std::floor(cells_below(along, middle) + 1e-6));
    layers_[axis] = static_cast<int>((cell % along.cells() + along.cells()) % along.cells());
    description_.tables[fmt::format("cut.{}.position", "xyz"[axis])] = {along.centre(layers_[axis])};
  }
}

void SolidsSummary::add_picture(int axis, const std::vector<SolidStrip>& strips) {
  std::vector<double>& table = description_.tables[fmt::format("cut.{}.strips", "xyz"[axis])];
  for (const auto& [row, first, count, solid] : strips) table.insert(table.end(), {row, first, count, solid});
}

void SolidsSummary::describe(const FlowCase& flow, std::size_t solid) {
  const SolidModel& model = flow.solids[solid];
  const SolidSurvey& survey = solids_[solid];
  const auto table = [&](const char* name) -> std::vector<double>& {
    return description_.tables[fmt::format("solid.{}.{}", model.name, name)];
  };
  std::string wraps;
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = flow.grid.axis(axis);
    const double cells = cells_below(along, survey.bounds.high[axis]) - cells_below(along, survey.bounds.low[axis]);
    table("cells").push_back(along.is_flat() ? 1 : cells);
    table("low").push_back(survey.bounds.low[axis]);
    table("high").push_back(survey.bounds.high[axis]);
    table("centre").push_back(model.centre.value_or(survey.centroid())[axis]);
    const bool has_image = std::ranges::any_of(model.images, [&](const Xyz& shift) { return shift[axis] != 0; });
    if (has_image) wraps += fmt::format("{} {}", wraps.empty() ? "; wraps around" : " and", "xyz"[axis]);
  }
  table("volume") = {survey.volume};
  table("area") = {survey.area};
  table("spacing") = {survey.area > 0 ? survey.spacing_by_area / survey.area : 0};
  table("thin_share") = {survey.area > 0 ? survey.thin_area / survey.area : 0};
  description_.solids.push_back(model.name);
  description_.lines.push_back(fmt::format("{} spans {:.1f} cells; volume {:.4g}, wetted area {:.4g}{}", model.name,
                                           fmt::join(table("cells"), " x "), survey.volume, survey.area, wraps));
}

void SolidsSummary::judge(const FlowCase& flow, std::size_t solid) {
  const SolidSurvey& survey = solids_[solid];
  const std::string name = fmt::format("{} ({})", flow.solids[solid].key, flow.solids[solid].name);
  const double thin = survey.area > 0 ? survey.thin_area / survey.area : 0;
  const bool is_seen = survey.volume > 0 || survey.bounds.low[0] <= survey.bounds.high[0];
  if (!is_seen) {
    return description_.errors.push_back(
        name +
        " misses the grid: no point of it lies inside. It is outside the domain, inside an earlier solid, or "
        "thinner than a cell");
  }
  if (survey.centres_inside == 0 || thin > 2.0 / 3) {
    return description_.errors.push_back(
        name + " is thinner than a cell, so fluid would pass through it. Refine the grid there, or thicken it");
  }
  if (thin > 0.05) {
    description_.warnings.push_back(
        fmt::format("{} is thinner than a cell behind {:.0f}% of its surface, and fluid may pass through there.", name,
                    100 * thin));
  }

  const double across = survey.speed > 0 ? survey.normal_speed / survey.speed : 0;
  const std::string crosses = fmt::format("{}: {:.0f}% of its velocity crosses its surface", name, 100 * across);
  if (across > 0.15 || std::abs(survey.blowing) > 0.02 * survey.speed) {
    description_.errors.push_back(
        crosses + ". A solid stays in place, so it can only slide along itself or spin about an axis of symmetry");
  } else if (across > 0.02) {
    description_.warnings.push_back(crosses + ", and acts there as blowing and suction that cancel.");
  }
}

void SolidsSummary::judge_regions(const FlowCase& flow, const std::vector<FluidRegion>& regions) {
  if (regions.empty()) {
    description_.errors.emplace_back("solid: the solids leave no room for fluid to move");
    return;
  }
  std::vector<FluidRegion> open;
  std::ranges::copy_if(regions, std::back_inserter(open),
                       [](const FluidRegion& region) { return region.has_inflow || region.has_outflow; });
  if (open.size() > 1) {
    const auto sealed = std::ranges::find_if(open, [](const auto& region) { return !region.has_outflow; });
    const bool is_sealed = sealed != open.end() && flow.outflows() > 0;
    description_.errors.push_back(fmt::format(
        is_sealed ? fmt::runtime("solid: the fluid that enters near {} is sealed off from the outflow. Open a way for "
                                 "it that is some cells wide, or fill that region")
                  : fmt::runtime("solid: the fluid near {} is sealed off from the rest, yet both reach open faces, "
                                 "whose flow is balanced as a whole. Join the two, or fill one"),
        place_of_region(flow.grid, is_sealed ? *sealed : open.back())));
  }
  if (flow.physics.holds_bulk_velocity && std::ranges::none_of(regions, &FluidRegion::passes_along_x)) {
    description_.errors.emplace_back(
        "flow.bulk_velocity: the solids have sealed off every way through the box along x");
  }
  if (regions.size() > 1 && 100 * regions[1].cells > regions[0].cells && description_.errors.empty()) {
    description_.warnings.push_back(
        fmt::format("the solids divide the fluid into {} regions, such as the one at {}. Averages count them all.",
                    regions.size(), place_of_region(flow.grid, regions[1])));
  }
}

}  // namespace a2::flow
