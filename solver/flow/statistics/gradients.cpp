#include "solver/flow/statistics/gradients.hpp"

#include "solver/flow/solids/results/solid_tables.hpp"
#include "solver/flow/statistics/boundary_fluxes.hpp"

namespace a2::flow {

Gradients::Gradients(const FlowModel& flow, const Sample& sample)
    : flow_(flow), velocity_(gradients_table.rows(sample)), shares_(fluid_shares(flow, sample)) {
  if (!flow.solids.empty()) {
    const FluidTotals totals = fluid_totals_table.rows(sample).front();
    porosity_ = totals.volume / (flow.grid.area_across(0) * flow.grid.x.length());
    excess_dissipation_ = totals.excess_dissipation;
  }
  const std::size_t planes = velocity_.size();
  subgrid_dissipation_ = flow.les ? subgrid_dissipation_table.rows(sample) : std::vector<double>(planes);
  for (const ScalarModel& scalar : flow.scalars) {
    if (!scalar_gradients_table(scalar).is_in(sample)) break;
    scalars_.push_back({scalar_gradients_table(scalar).rows(sample),
                        flow.les ? scalar_subgrid_table(scalar).rows(sample) : std::vector<ScalarSubgrid>(planes)});
  }
}

double Gradients::viscous_dissipation(int k) const {
  const auto [along_x, along_y, along_z] = velocity_[k];
  return flow_.physics.viscosity * (along_x + along_y + along_z);
}

double Gradients::dissipation() const {
  return mean_along(flow_.grid.z, [&](int k) { return viscous_dissipation(k) + subgrid_dissipation_[k]; }) / porosity_ +
         excess_dissipation_;
}

double Gradients::least_share_of_an_axis() const {
  const auto along = [&](int axis) { return mean_along(flow_.grid.z, [&](int k) { return velocity_[k][axis]; }); };
  return std::min({along(0), along(1), along(2)}) / (along(0) + along(1) + along(2));
}

double Gradients::scalar_dissipation(std::size_t scalar) const {
  return mean_along(flow_.grid.z, [&](int k) {
    const auto [along_x, along_y, along_z] = scalars_[scalar].gradients[k].squares;
    return flow_.scalars[scalar].diffusivity * (along_x + along_y + along_z) + scalars_[scalar].subgrid[k].dissipation;
  });
}

double Gradients::conduction_gradient(const ScalarModel& scalar) const {
  const int axis = *axis_of_nusselt(flow_, scalar);
  return difference_across(scalar, axis) / flow_.grid.axis(axis).length();
}

double Gradients::nusselt_from_scalar_dissipation(std::size_t scalar) const {
  const OfScalar& own = scalars_[scalar];
  const double diffusivity = flow_.scalars[scalar].diffusivity;
  const double square_gradient = mean_along(
      flow_.grid.z, [&](int k) { return own.gradients[k].centred_squared + own.subgrid[k].dissipation / diffusivity; });
  return square_gradient / std::pow(conduction_gradient(flow_.scalars[scalar]), 2);
}

double Gradients::nusselt_from_kinetic_dissipation(std::size_t scalar) const {
  // The dissipation equals the work of buoyancy, which is in proportion to the resolved flux.
  const ScalarModel& model = flow_.scalars[scalar];
  const double resolved = dissipation() / model.buoyancy[*axis_of_nusselt(flow_, model)];
  const double subgrid = mean_along(flow_.grid.z, [&](int k) { return scalars_[scalar].subgrid[k].flux; });
  return 1 + (resolved + subgrid) / (model.diffusivity * conduction_gradient(model));
}

void Gradients::extend(io::Row& row, int k) const {
  if (!flow_.solids.empty()) {  // The other columns would take differences across the surfaces.
    if (flow_.has_moving_solids() || shares_[k] == 0) return;
    row.push_back({"viscous_dissipation", viscous_dissipation(k) / shares_[k]});
    if (flow_.les) row.push_back({"subgrid_dissipation", subgrid_dissipation_[k] / shares_[k]});
    return;
  }
  const auto add_squares = [&](const std::string& prefix, const SquareGradients& squares) {
    // Under a wall model, the steepest gradients are not on the grid.
    for (int axis = 0; axis < 3 && !flow_.models_walls(); ++axis)
      row.push_back({prefix + "gradient_" + "xyz"[axis] + "_squared", squares[axis]});
  };
  row.push_back({"viscous_dissipation", viscous_dissipation(k)});
  if (flow_.les) row.push_back({"subgrid_dissipation", subgrid_dissipation_[k]});
  add_squares("", velocity_[k]);
  for (std::size_t n = 0; n < scalars_.size(); ++n) {
    const std::string& name = flow_.scalars[n].name;
    const double molecular = -flow_.scalars[n].diffusivity * scalars_[n].gradients[k].along_z;
    const double subgrid = scalars_[n].subgrid[k].flux;
    row.push_back({name + "_molecular_flux", molecular});
    if (flow_.les) row.push_back({name + "_subgrid_flux", subgrid});
    row.push_back({name + "_total_flux", io::value_of(row, name + "_flux") + molecular + subgrid});
    add_squares(name + '_', scalars_[n].gradients[k].squares);
  }
}

}  // namespace a2::flow
