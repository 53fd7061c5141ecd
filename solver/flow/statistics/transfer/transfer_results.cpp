#include "solver/flow/statistics/transfer/transfer_results.hpp"

#include <numbers>

#include "kernels/flow/terms/isotropic_forcing.hpp"

namespace a2::flow {
namespace {

/// Whether the isotropic relations may hold: in a viscous flow in three dimensions, with no walls or open faces.
bool may_be_isotropic(const FlowModel& flow) {
  for (int axis = 0; axis < 3; ++axis) {
    if (count_walls(flow, axis) > 0 || has_open_face(flow, axis)) return false;
  }
  return flow.solids.empty() && flow.grid.dimensions() == 3 && flow.physics.viscosity > 0;
}

/// u' lambda / nu, with the Taylor microscale from the dissipation, 15 nu (u' / lambda)^2.
double taylor_reynolds(double viscosity, const FlowAnalysis& analysis) {
  const double variance = analysis.profiles.variance_about_bulk() / 3;
  const double dissipation = analysis.gradients->dissipation();
  return dissipation > 0 ? variance * std::sqrt(15 / (viscosity * dissipation)) : 0;
}

/// pi over the widest cell.
double least_nyquist_wavenumber(const Grid& grid) {
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 0; n < grid.axis(axis).cells(); ++n) widest = std::max(widest, grid.axis(axis).width(n));
  }
  return std::numbers::pi / widest;
}

Result of_heat(const std::string& name, std::size_t scalar, double (HeatTransfer::*measure)() const) {
  return {name, [=](const FlowAnalysis& analysis) { return (analysis.heat[scalar].*measure)(); }};
}

}  // namespace

void add_energy_transfer(const FlowModel& flow, std::vector<Result>& results) {
  if (flow.physics.holds_bulk_velocity) results.push_back({"driving_pressure_gradient", &FlowAnalysis::driving_force});
  if (IsotropicForcing<double>::needs(flow)) results.push_back({"injected_power", &FlowAnalysis::injected_power});
  if (!may_be_isotropic(flow)) return;
  const double viscosity = flow.physics.viscosity;
  results.push_back({"taylor_reynolds", std::bind_front(taylor_reynolds, viscosity)});
  results.push_back(
      {"kmax_eta", [viscosity, k_max = least_nyquist_wavenumber(flow.grid)](const FlowAnalysis& analysis) {
         return k_max * std::pow(viscosity, 0.75) / std::pow(analysis.gradients->dissipation(), 0.25);
       }});
}

void add_heated_nusselts(const FlowModel& flow, std::vector<Result>& results) {
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    if (heating_of(flow, flow.scalars[n]) != Heating::none)
      results.push_back(of_heat(flow.scalars[n].name + "_nusselt", n, &HeatTransfer::nusselt));
  }
}

void add_heat_transfer(const FlowModel& flow, std::vector<Result>& results) {
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    if (heating_of(flow, scalar) == Heating::of_bulk) {
      results.push_back(of_heat(scalar.name + "_bulk", n, &HeatTransfer::bulk));
      results.push_back(of_heat(scalar.name + "_wall", n, &HeatTransfer::wall_value));
      results.push_back(of_heat(scalar.name + "_wall_flux", n, &HeatTransfer::wall_flux));
    }
    if (has_friction_temperature(flow, scalar)) {
      results.push_back({scalar.name + "_friction_temperature", [n](const FlowAnalysis& analysis) {
                           const std::optional<WallUnits> units = analysis.profiles.wall_units();
                           return units ? analysis.heat[n].friction_temperature(*units) : NAN;
                         }});
    }
    if (is_zero(scalar.mean_gradient) || !flow.solids.empty()) continue;
    results.push_back(of_heat(scalar.name + "_production", n, &HeatTransfer::production));
    results.push_back({scalar.name + "_dissipation",
                       [n](const FlowAnalysis& analysis) { return analysis.gradients->scalar_dissipation(n); }});
  }
}

}  // namespace a2::flow
