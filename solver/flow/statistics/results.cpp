#include "solver/flow/statistics/results.hpp"

#include "solver/flow/solids/results/solid_results.hpp"
#include "solver/flow/statistics/transfer/transfer_results.hpp"

namespace a2::flow {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// A result that has a value only where the flow has wall units.
template <class Measure>
Result in_wall_units(const std::string& name, Measure measure) {
  return {name, [measure](const FlowAnalysis& analysis) {
            const std::optional<WallUnits> units = analysis.profiles.wall_units();
            return units ? measure(analysis, *units) : no_value;
          }};
}

/// Adds the results in wall units. A duct's planes reach into its side walls, so their means say nothing of its
/// centreline or its peaks.
void add_channel(const FlowModel& flow, std::vector<Result>& results) {
  results.push_back(
      in_wall_units("re_tau", [](const FlowAnalysis& analysis, WallUnits) { return analysis.profiles.re_tau(); }));
  if (count_walls(flow, 1) == 0) {
    results.push_back(in_wall_units("centreline_u_plus", [](const FlowAnalysis& analysis, WallUnits units) {
      return analysis.profiles.runs_along_x() ? analysis.profiles.centreline_u() / units.velocity : no_value;
    }));
    results.push_back(in_wall_units("peak_u_rms_plus", [](const FlowAnalysis& analysis, WallUnits units) {
      return analysis.profiles.runs_along_x() ? analysis.profiles.peak_u_rms() / units.velocity : no_value;
    }));
  }
  results.push_back(
      in_wall_units("friction_velocity", [](const FlowAnalysis&, WallUnits units) { return units.velocity; }));
}

void add_budget(std::vector<Result>& results) {
  results.push_back(in_wall_units("peak_production_plus", [](const FlowAnalysis& analysis, WallUnits units) {
    return analysis.budget->peak_production() / units.power();
  }));
  results.push_back(in_wall_units("peak_dissipation_plus", [](const FlowAnalysis& analysis, WallUnits units) {
    return analysis.budget->peak_dissipation() / units.power();
  }));
}

/// The bulk velocity relative to the walls, which for Couette flow is half the difference of theirs. It has no value if
/// it is lost among the flow's other motions, as in convection.
double reference_speed(const FlowModel& flow, const Profiles& profiles) {
  const Vector bulk = profiles.bulk_velocity();
  const double speed = profiles.fluxes().speed_past_walls(bulk);
  const double mean_square = 2 * profiles.kinetic_energy();
  const double round_off = flow.single_precision ? 1e-10 : 1e-16;
  return speed * speed > 1e-2 * (mean_square - squared_norm(bulk)) + round_off * mean_square ? speed : no_value;
}

double skin_friction(const FlowModel& flow, const FlowAnalysis& analysis) {
  return 2 * analysis.profiles.fluxes().wall_stress() / std::pow(reference_speed(flow, analysis.profiles), 2);
}

void add_friction(const FlowModel& flow, std::vector<Result>& results) {
  results.push_back({"skin_friction", [&flow](const FlowAnalysis& analysis) { return skin_friction(flow, analysis); }});
  if (count_walls(flow, 1) == 0 || count_walls(flow, 2) == 0) return;
  const Grid& grid = flow.grid;
  const double diameter = 4 * grid.x.length() * grid.y.length() * grid.z.length() / flow.area_of(FaceType::wall);
  results.push_back({"friction_factor_re", [&flow, diameter](const FlowAnalysis& analysis) {
                       return 4 * skin_friction(flow, analysis) * reference_speed(flow, analysis.profiles) * diameter /
                              flow.physics.viscosity;
                     }});
}

void add_scalars(const FlowModel& flow, std::vector<Result>& results) {
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    results.push_back(
        {scalar.name + "_mean", [n](const FlowAnalysis& analysis) { return analysis.profiles.mean_of_scalar(n); }});
    if (!axis_of_nusselt(flow, scalar)) continue;
    results.push_back({scalar.name + "_nusselt",
                       [&scalar](const FlowAnalysis& analysis) { return analysis.profiles.fluxes().nusselt(scalar); }});
  }
}

void add_wall_stresses(const FlowModel& flow, std::vector<Result>& results) {
  for (const Side wall : walls_of(flow)) {
    results.push_back({"wall_stress_" + face_name(wall.axis, wall.side),
                       [wall](const FlowAnalysis& analysis) { return analysis.profiles.fluxes().local_stress(wall); }});
  }
}

/// Whether all of the scalar enters and leaves by diffusion through the two faces of this axis.
bool only_crosses(const FlowModel& flow, const ScalarModel& scalar, int axis) {
  for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
    if (has_open_face(flow, other) || !std::ranges::all_of(scalar.conditions[other], &ScalarCondition::is_insulated))
      return false;
  }
  return !scalar.has_source() && scalar.diffusivity > 0;
}

/// Whether nothing does work on the flow but the scalar's buoyancy along this axis.
bool is_only_drive(const FlowModel& flow, const ScalarModel& scalar, int axis) {
  const auto is_still = [&](Side wall) { return flow.faces[wall.axis][wall.side].is_at_rest(); };
  const double along = scalar.buoyancy[axis];
  return along != 0 && along * along == squared_norm(scalar.buoyancy) && !is_forced(flow) &&
         std::ranges::count_if(flow.scalars, &ScalarModel::is_buoyant) == 1 &&
         std::ranges::all_of(walls_of(flow), is_still);
}

void add_dissipation(const FlowModel& flow, std::vector<Result>& results) {
  if (flow.has_moving_solids()) return;  // The square gradient then misses a term of their surfaces.
  results.push_back({"dissipation", [](const FlowAnalysis& analysis) { return analysis.gradients->dissipation(); }});
  for (std::size_t n = 0; n < flow.scalars.size() && flow.solids.empty(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    const std::optional<int> axis = axis_of_nusselt(flow, scalar);
    if (!axis || !only_crosses(flow, scalar, *axis)) continue;
    results.push_back({scalar.name + "_nusselt_from_scalar_dissipation", [n](const FlowAnalysis& analysis) {
                         return analysis.gradients->nusselt_from_scalar_dissipation(n);
                       }});
    if (!is_only_drive(flow, scalar, *axis) || (flow.les && *axis != 2))
      continue;  // The subgrid flux is measured only along z.
    results.push_back({scalar.name + "_nusselt_from_kinetic_dissipation", [n](const FlowAnalysis& analysis) {
                         return analysis.gradients->nusselt_from_kinetic_dissipation(n);
                       }});
  }
}

}  // namespace

FlowAnalysis::FlowAnalysis(const FlowModel& flow, const Sample& sample)
    : profiles(flow, sample), shares(fluid_shares(flow, sample)) {
  if (has_gradients(sample)) gradients.emplace(flow, sample);
  if (budget_table.is_in(sample)) budget.emplace(flow, profiles, sample);
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) heat.emplace_back(flow, n, profiles, sample);
  if (driving_force_table.is_in(sample)) driving_force = driving_force_table.rows(sample).front();
  if (injected_power_table.is_in(sample))
    injected_power = mean_along(flow.grid.z, [rows = injected_power_table.rows(sample)](int k) { return rows[k]; });
  if (flow.solids.empty()) return;
  solid_loads = solid_loads_table.rows(sample);
  for (const ScalarModel& scalar : flow.scalars) solid_fluxes.push_back(solid_fluxes_table(scalar).rows(sample));
  fluid = fluid_totals_table.rows(sample).front();
}

std::vector<io::Row> FlowAnalysis::table() const {
  const std::optional<WallUnits> units = profiles.wall_units();
  std::vector<io::Row> rows = profiles.table(units);
  for (int k = 0; k < std::ssize(rows); ++k) {
    gradients->extend(rows[k], k);
    for (std::size_t n = 0; n < heat.size() && units; ++n) heat[n].extend(rows[k], k, *units);
  }
  for (auto k = std::ssize(rows) - 1; k >= 0; --k) {
    if (shares[k] == 0) rows.erase(rows.begin() + k);
  }
  return rows;
}

std::vector<Result> results_of(const FlowModel& flow, bool has_budget) {
  std::vector<Result> results;
  if (has_wall_units(flow)) add_channel(flow, results);
  results.push_back(
      {"bulk_velocity", [](const FlowAnalysis& analysis) { return analysis.profiles.bulk_velocity().u; }});
  results.push_back(
      {"kinetic_energy", [](const FlowAnalysis& analysis) { return analysis.profiles.kinetic_energy(); }});
  if (flow.solids.empty() && flow.grid.x.periodic() && flow.area_of(FaceType::wall) > 0 && flow.physics.viscosity > 0)
    add_friction(flow, results);
  if (flow.physics.viscosity > 0) add_wall_stresses(flow, results);
  add_scalars(flow, results);
  add_dissipation(flow, results);
  add_energy_transfer(flow, results);
  add_heated_nusselts(flow, results);
  add_heat_transfer(flow, results);
  if (has_budget && has_wall_units(flow)) add_budget(results);
  add_solid_loads(flow, results);
  add_solid_friction(flow, results);
  return results;
}

io::Row evaluate(const std::vector<Result>& results, const FlowAnalysis& analysis) {
  constexpr double largest = 1e150;  // An error bar needs the square.
  io::Row row;
  for (const Result& result : results) {
    if (const double value = result.value(analysis); std::abs(value) < largest) row.push_back({result.name, value});
  }
  return row;
}

io::Row history_of(const FlowModel& flow, const FlowAnalysis& analysis) {
  const Profiles& profiles = analysis.profiles;
  io::Row row{{"bulk_velocity", profiles.bulk_velocity().u}};
  if (has_wall_units(flow)) row.push_back({"re_tau", profiles.re_tau()});
  if (flow.area_of(FaceType::inflow) > 0) row.push_back({"net_inflow", profiles.fluxes().net_inflow()});
  std::vector<Result> of_scalars;
  add_scalars(flow, of_scalars);
  for (const Result& result : of_scalars) row.push_back({result.name, result.value(analysis)});
  if (!flow.has_moving_solids()) row.push_back({"dissipation", analysis.gradients->dissipation()});
  std::vector<Result> of_transfer;
  add_energy_transfer(flow, of_transfer);
  add_heated_nusselts(flow, of_transfer);
  add_solid_loads(flow, of_transfer);
  for (const Result& result : of_transfer) row.push_back({result.name, result.value(analysis)});
  return row;
}

}  // namespace a2::flow
