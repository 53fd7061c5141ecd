#include "solver/flow/statistics/round_off.hpp"

#include "kernels/flow/runge_kutta.hpp"
#include "solver/flow/case/single_precision.hpp"

namespace a2::flow {
namespace {

/// Whether the flow varies along all three axes, at a Taylor-scale Reynolds number at which such flows are seldom
/// steady.
bool looks_turbulent(const FlowModel& flow, const FlowAnalysis& analysis) {
  const Profiles& profiles = analysis.profiles;
  const double variance = (2 * profiles.kinetic_energy() - squared_norm(profiles.bulk_velocity())) / 3;
  const double reynolds = variance * std::sqrt(15 / (flow.physics.viscosity * analysis.gradients->dissipation()));
  return analysis.gradients->least_share_of_an_axis() > 0.005 && reynolds > 30;
}

/// The speed whose round-off the forces add at each stage, even where the pressure balances them. It is what they add
/// in a step, and for a buoyant scalar's own round-off, the speed of its free fall.
double speed_rounded_with_forces(const FlowModel& flow, const Profiles& profiles, double dt) {
  const Grid& grid = flow.grid;
  double force = std::sqrt(squared_norm(flow.physics.body_force));
  if (flow.varying_force) {
    const Lattice centres = lattice_of(grid, at_centres, grid.whole());
    force += std::sqrt(squared_norm(estimate_largest_components(*flow.varying_force, centres)));
  }
  double free_fall_squared = 0;
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      const double buoyancy = std::abs(flow.scalars[n].buoyancy[axis]) * std::sqrt(profiles.mean_square_of_scalar(n));
      force += buoyancy;
      free_fall_squared += buoyancy * grid.axis(axis).length();
    }
  }
  return dt * force + std::sqrt(free_fall_squared);
}

}  // namespace

io::Row round_off_shares(const FlowModel& flow, const FlowAnalysis& analysis, const Clock& clock) {
  io::Row shares;
  // Errors add up for as long as diffusion takes to remove them: the variance over its dissipation. Turbulence rounds
  // at random. Any other flow may round the same way at every step, and so stall short of its steady state.
  const bool is_random = looks_turbulent(flow, analysis);
  const auto add = [&](const std::string& name, double mean_square, double mean_squared, double dissipation,
                       double also_rounded) {
    const double variance = mean_square - mean_squared;
    if (!(variance > std::pow(10 * single_round_off, 2) * mean_square)) return;
    const double part_of_run = dissipation * clock.time > variance ? variance / (dissipation * clock.time) : 1;
    const double stages = std::max(1.0, part_of_run * wray_rk3.size() * static_cast<double>(clock.step));
    const double roundings = is_random ? std::sqrt(stages) : stages;
    const double error = single_round_off * (roundings * std::sqrt(mean_square) + std::sqrt(stages) * also_rounded);
    shares.push_back({name + "_round_off", std::min(1.0, error / std::sqrt(variance))});
  };
  const Profiles& profiles = analysis.profiles;
  add("velocity", 2 * profiles.kinetic_energy(), squared_norm(profiles.bulk_velocity()),
      analysis.gradients->dissipation(), speed_rounded_with_forces(flow, profiles, clock.dt));
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    add(flow.scalars[n].name, profiles.mean_square_of_scalar(n), std::pow(profiles.mean_of_scalar(n), 2),
        analysis.gradients->scalar_dissipation(n), 0);
  }
  return shares;
}

}  // namespace a2::flow
