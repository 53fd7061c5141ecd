#include "kernels/flow/terms/buoyancy.hpp"

namespace a2::flow {
namespace {

/// The range of the values that a scalar starts with or is given on a face. Only differences drive a flow.
double contrast_of(const ScalarModel& scalar, const Grid& grid) {
  Extremes all{HUGE_VAL, -HUGE_VAL};
  if (!scalar.is_inherited) all = estimate_extremes(scalar.initial, lattice_of(grid, at_centres, grid.whole()));
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const ScalarCondition& condition = scalar.conditions[axis][side];
      if (condition.is_flux) continue;
      const Extremes on_face =
          estimate_extremes(condition.given, lattice_on_face(grid, at_centres, grid.whole(), axis, side));
      all = {std::min(all.least, on_face.least), std::max(all.most, on_face.most)};
    }
  }
  for (const auto& [is_flux, given] : scalar.on_solids) {
    if (!is_flux) all.widen(estimate_extremes(given, lattice_of(grid, at_centres, grid.whole())));
  }
  return std::max(0.0, all.most - all.least);
}

/// How fast a scalar's source and the fluxes through its faces may widen that range.
double contrast_rate_of(const ScalarModel& scalar, const Grid& grid) {
  const Extremes sources = estimate_extremes(scalar.source, lattice_of(grid, at_centres, grid.whole()));
  double rate = sources.most - sources.least;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const ScalarCondition& condition = scalar.conditions[axis][side];
      if (!condition.is_flux) continue;
      const Extremes fluxes =
          estimate_extremes(condition.given, lattice_on_face(grid, at_centres, grid.whole(), axis, side));
      rate += fluxes.farthest_from(0) * grid.axis(axis).resolution();
    }
  }
  const double resolution = std::max({grid.x.resolution(), grid.y.resolution(), grid.z.resolution()});
  for (const auto& [is_flux, given] : scalar.on_solids) {
    if (is_flux)
      rate += estimate_extremes(given, lattice_of(grid, at_centres, grid.whole())).farthest_from(0) * resolution;
  }
  return rate;
}

void add_buoyancy_rates(const FlowModel& model, TermRates& rates) {
  for (const ScalarModel& scalar : model.scalars) {
    const double per_unit = cells_per_time(model.grid, scalar.buoyancy);
    rates.acceleration += per_unit * contrast_of(scalar, model.grid);
    rates.jerk += per_unit * contrast_rate_of(scalar, model.grid);
    rates.frequency += std::sqrt(std::abs(scalar.stratification()));
  }
}

}  // namespace

std::optional<TermNeeds> needs_of_buoyancy(const FlowModel& model) {
  if (!model.is_buoyant()) return std::nullopt;
  // `BuoyancyFrequencySquared` reads each scalar once a step.
  return TermNeeds{.numbers_per_cell = static_cast<double>(model.scalars.size()) / wray_rk3.size(),
                   .add_rates = add_buoyancy_rates,
                   .breaks_mirror_symmetry = true};
}

}  // namespace a2::flow
