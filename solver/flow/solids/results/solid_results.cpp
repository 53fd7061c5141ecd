#include "solver/flow/solids/results/solid_results.hpp"

#include <cmath>
#include <numbers>

#include "solver/flow/solids/leak_meter.hpp"
#include "solver/flow/stepping/step_limits.hpp"

namespace a2::flow {

double pipe_friction_velocity(const FlowModel& flow, const FlowAnalysis& analysis) {
  double force = 0;
  for (const SolidLoad& load : analysis.solid_loads) force += load.force[0];
  return std::sqrt(std::abs(force) / (2 * std::numbers::pi * flow.pipe->radius * flow.grid.x.length()));
}

void add_solid_loads(const FlowModel& flow, std::vector<Result>& results) {
  if (flow.pipe) {
    results.push_back({"re_tau", [&flow](const FlowAnalysis& analysis) {
                         return pipe_friction_velocity(flow, analysis) * flow.pipe->radius / flow.physics.viscosity;
                       }});
  }
  for (std::size_t n = 0; n < flow.solids.size(); ++n) {
    const std::string& name = flow.solids[n].name;
    for (const auto& [label, member] :
         {std::pair("_force_", &SolidLoad::force), std::pair("_torque_", &SolidLoad::torque)}) {
      for (int axis = 0; axis < 3; ++axis) {
        results.push_back({name + label + "xyz"[axis], [n, load = member, axis](const FlowAnalysis& analysis) {
                             return (analysis.solid_loads[n].*load)[axis];
                           }});
      }
    }
    for (std::size_t scalar = 0; scalar < flow.scalars.size(); ++scalar) {
      results.push_back({name + "_" + flow.scalars[scalar].name + "_flux",
                         [n, scalar](const FlowAnalysis& analysis) { return analysis.solid_fluxes[scalar][n]; }});
    }
  }
  if (flow.solids.empty()) return;
  // A fluid that a pressure holds at rest has only round-off for its speed.
  const double falling = flow.grid.z.length() / std::sqrt(flow.grid.z.cells()) / forcing_dt(flow);
  const double at_rest = (flow.single_precision ? 1e-4 : 1e-9) * falling;
  results.push_back({"solid_leak", [at_rest](const FlowAnalysis& analysis) {
                       const double speed = std::max(at_rest, std::sqrt(2 * analysis.profiles.kinetic_energy()));
                       return speed > 0 ? analysis.fluid.leak / speed : 0;
                     }});
  if (axis_of_stream(flow))
    results.push_back({"leaked_flow", [](const FlowAnalysis& analysis) { return analysis.fluid.leaked_flow; }});
}

void add_solid_friction(const FlowModel& flow, std::vector<Result>& results) {
  for (std::size_t n = 0; n < flow.solids.size(); ++n) {
    results.push_back({flow.solids[n].name + "_wall_stress",
                       [n](const FlowAnalysis& analysis) { return analysis.solid_loads[n].wall_stress; }});
  }
  if (!flow.pipe) return;
  results.push_back({"friction_velocity", std::bind_front(pipe_friction_velocity, std::cref(flow))});
  results.push_back({"skin_friction", [&flow](const FlowAnalysis& analysis) {
                       return 2 * std::pow(pipe_friction_velocity(flow, analysis) / analysis.fluid.bulk_velocity, 2);
                     }});
}

}  // namespace a2::flow
