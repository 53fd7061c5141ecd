#include "solver/flow/stepping/step_limits.hpp"

#include <numbers>

#include "kernels/flow/terms/term.hpp"
#include "kernels/flow/unsteady/given_values.hpp"

namespace a2::flow {
namespace {

TermRates rates_of_terms(const FlowModel& model) {
  TermRates rates;
  for (const ActiveTerm& term : terms_of(model)) {
    if (term.add_rates != nullptr) term.add_rates(model, rates);
  }
  return rates;
}

/// The CFL rate of the fastest wall or inflow, relative to the grid.
double boundary_cfl_rate(const FlowModel& model) {
  const Grid& grid = model.grid;
  const Vector frame{model.physics.frame_velocity, 0, 0};
  double rate = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const Face& face = model.faces[axis][side];
      if (!face.has_velocity()) continue;
      const Lattice lattice = lattice_on_face(grid, at_centres, grid.whole(), axis, side);
      Vector speeds = estimate_largest_components(face.velocity, lattice, frame);
      // A precursor's fastest eddies are not in the thinnest cells, and the fields' own rate soon counts them.
      if (model.precursor && axis == 0 && side == 0) speeds = {speeds.u, 0, 0};
      rate = std::max(rate, cells_per_time(grid, speeds));
    }
  }
  return rate;
}

/// The limit of explicit diffusion along the first so many axes.
double explicit_diffusion_dt(const FlowModel& model, int axes) {
  // No eigenvalue of a second difference exceeds 4 / width^2, next to a wall or on a stretched axis either.
  double stiffness = 0;
  for (int axis = 0; axis < axes; ++axis) stiffness += 4 * std::pow(model.grid.axis(axis).resolution(), 2);
  double diffusivity = 0;
  for (int field = 0; field < model.transported_fields(); ++field)
    diffusivity = std::max(diffusivity, model.diffusivity(field));
  return rk3_viscous_limit / (diffusivity * stiffness);
}

double longest_unsteady_dt(const FlowModel& model) {
  return is_unsteady(model) && model.time_span > 0 ? model.time_span / fewest_unsteady_steps : HUGE_VAL;
}

}  // namespace

double viscous_dt(const FlowModel& model) { return explicit_diffusion_dt(model, model.implicit_z ? 2 : 3); }

double forcing_dt(const FlowModel& model) { return 1 / std::sqrt(rates_of_terms(model).acceleration); }

double oscillation_dt(const FlowModel& model) { return rk3_advective_limit / rates_of_terms(model).frequency; }

double oscillation_loss_per_period(const FlowModel& model, double dt) {
  const double angle = rates_of_terms(model).frequency * dt;
  if (angle == 0) return 0;
  const double squared_gain = 1 - std::pow(angle, 4) / 12 + std::pow(angle, 6) / 36;  // Of any three-stage RK3.
  return 1 - std::pow(squared_gain, std::numbers::pi / angle);
}

StepLimits step_limits(const FlowCase& flow) {
  const double cfl = flow.stepping.cfl;
  const TermRates rates = rates_of_terms(flow);

  // The speed that the forces add in one step must itself obey the CFL limit. That bounds internal waves too.
  const double max_dt = std::min({viscous_dt(flow), std::sqrt(cfl / rates.acceleration),
                                  oscillation_over_cfl * cfl / rates.frequency, longest_unsteady_dt(flow)});

  // Crank-Nicolson never damps what is stiff, so the steps start short enough to resolve it, and grow as it dies away.
  double first_dt = std::min(explicit_diffusion_dt(flow, 3), std::cbrt(cfl / rates.jerk));
  // A force drives fluid through solids until there is a pressure to hold it, which takes some steps however short.
  if (!flow.solids.empty() && rates.acceleration > 0) first_dt = std::min(first_dt, max_dt) / 1000;

  return {.fixed_dt = flow.stepping.fixed_dt,
          .cfl = cfl,
          .boundary_cfl_rate = boundary_cfl_rate(flow),
          .max_dt = max_dt,
          .first_dt = first_dt,
          .end_time = flow.stepping.end_time};
}

Index steps_before_passing(double time, const Clock& clock, const StepLimits& limits, Index most) {
  const double growth = limits.fixed_dt > 0 ? 1 : fastest_dt_growth;
  double dt = next_step(clock, limits).allowed_dt;
  double latest = clock.time + dt;
  Index steps = 1;
  for (; steps < most && latest + 2 * arrival_tolerance * dt < time; ++steps) {
    dt *= growth;
    latest += dt;
  }
  return steps;
}

}  // namespace a2::flow
