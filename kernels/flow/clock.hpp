// The clock and the adaptive time step. Both live on the device, so that the host can queue many steps without waiting
// for dt.
#pragma once

#include <cmath>
#include <limits>

#include "kernels/flow/runge_kutta.hpp"

namespace a2::flow {

/// An adaptive dt grows by at most this factor a step, which tells the host how many steps it can safely queue.
inline constexpr double fastest_dt_growth = 1.1;

/// A flow has blown up when its longest step so far would have this CFL number. That is far past stability, yet far
/// from overflow, so the field still shows where the trouble began.
inline constexpr double blow_up_cfl = 1e4;

/// The angle by which an oscillation may advance in a step, over the CFL number. The oscillation's frequency adds to
/// the CFL rate, and this keeps their sum stable at the default CFL number. It also resolves each period with 29 steps,
/// over which RK3 loses 0.3% of the amplitude.
inline constexpr double oscillation_over_cfl = 0.15;

/// The `StabilityRates::fault` of inflows that no longer cancel.
inline constexpr double fault_of_net_inflow = 1e9;

/// The limits on dt that follow from the case, and stay the same throughout a run.
struct StepLimits {
  double fixed_dt;           ///< 0 for an adaptive step.
  double cfl;                ///< The CFL number of an adaptive step.
  double boundary_cfl_rate;  ///< The CFL rate of the fastest wall or inflow.
  double max_dt;             ///< The limit that diffusion and the forces set.
  double first_dt;           ///< The limit on the first step, after an abrupt start.
  double end_time;
};

/// The limits on dt that follow from the present fields. Each is a maximum over the cells.
struct StabilityRates {
  double cfl;                         ///< The sum of |u_i| / dx_i, which is the CFL number of a step of 1.
  double eddy_diffusion;              ///< The fastest decay that the eddy viscosity brings about.
  double buoyancy_frequency_squared;  ///< A bound on N^2, for the fastest internal waves.
  double change;                      ///< 1 / the longest step that follows the case's functions of time, or 0.
  double fault;                       ///< 0, or the `TimeDependence::number` of a function that has not been finite.
};

/// What passes through solids, as last measured. It is all zero in a flow with no stream past any.
struct Leak {
  double share;       ///< The greatest flux through the solids in any section across the stream, over the flow rate.
  double peak_flow;   ///< The greatest flow rate so far.
  double longest_dt;  ///< The step that would keep it tolerable, or 0 for any.
};

/// The leak shortens the step to no less than this share of what the other limits allow.
inline constexpr double least_dt_for_leak = 0.1;

/// All that a resumed run needs in order to take the same steps.
struct Clock {
  Index step;
  double time;
  double dt;          ///< The last step's length.
  double allowed_dt;  ///< The last step's length before it was cut to land on the end time.
  double longest_dt;  ///< The longest step so far.
  StabilityRates rates;
  double driving_force;  ///< The force that held the flow rate in the last stage, -dP/dx.
  Leak leak;

  /// A NaN gives the largest rate of its precision. Before the first step, no dt shows how large that is.
  A2_FORMULA bool has_blown_up() const {
    return rates.fault > 0 || !(rates.cfl * longest_dt < blow_up_cfl && rates.cfl < std::numeric_limits<float>::max());
  }
};

/// The step that is about to be taken.
struct NextStep {
  double dt;
  double allowed_dt;  ///< What dt would be if the run did not end.
  double arrival;     ///< The time after the step.
};

/// Sums of steps miss a time by round-off; a gap of this fraction of a step counts as none.
inline constexpr double arrival_tolerance = 1e-6;

/// Chooses the longest step that all the limits allow.
A2_FORMULA NextStep next_step(const Clock& clock, const StepLimits& limits) {
  if (clock.has_blown_up()) return {0, 0, clock.time};  // Steps already queued then leave the field as it is.
  double allowed = limits.fixed_dt;
  if (allowed == 0) {
    const StabilityRates& rates = clock.rates;
    allowed = std::fmin(limits.cfl / std::fmax(rates.cfl, limits.boundary_cfl_rate), limits.max_dt);
    if (rates.eddy_diffusion > 0)
      allowed = std::fmin(allowed, 1 / (1 / limits.max_dt + rates.eddy_diffusion / rk3_viscous_limit));
    if (rates.buoyancy_frequency_squared > 0)
      allowed = std::fmin(allowed, std::sqrt(limits.cfl / rates.buoyancy_frequency_squared));
    if (rates.change > 0) allowed = std::fmin(allowed, 1 / rates.change);
    if (std::isinf(allowed)) allowed = 1;  // Nothing moves and nothing will, so any step does.
    if (clock.leak.longest_dt > 0)
      allowed = std::fmax(least_dt_for_leak * allowed, std::fmin(allowed, clock.leak.longest_dt));
    allowed = std::fmin(allowed, clock.step > 0 ? fastest_dt_growth * clock.allowed_dt : limits.first_dt);
  }
  const double remaining = limits.end_time - clock.time;
  if (remaining > allowed * (1 + arrival_tolerance)) return {allowed, allowed, clock.time + allowed};
  return {remaining < allowed * (1 - arrival_tolerance) ? remaining : allowed, allowed, limits.end_time};
}

/// The volume flux through all inflows.
struct Inflow {
  double net;    ///< Into the domain.
  double gross;  ///< The sum of the magnitudes, which sets the scale of round-off.
};

/// The few numbers that a step's kernels and reductions pass to each other on the device.
struct Controls {
  Clock clock;
  NextStep next;
  double bulk_velocity;  ///< The mean of the predicted u.
  double outflow;        ///< The volume flux through a lone outflow, before it is balanced.
  Inflow inflow{};       ///< That at the present stage's end, if it changes in time; otherwise zero.

  /// The time at which a stage of the step under way ends. The last has the bits that the clock will.
  A2_FORMULA double time_after(RkStage stage) const {
    if (stage.is_bare_projection()) return clock.time;
    return stage.is_last ? next.arrival : clock.time + stage.share_passed() * next.dt;
  }
};

/// A functor for one thread, which counts the step just taken and chooses the next. The clock's rates must be those of
/// the new fields.
struct Tick {
  Controls* controls;
  StepLimits limits;
  bool keeps_driving_force = false;  ///< Implicit diffusion keeps that itself, in every stage.
  double bulk_velocity = 0;

  A2_FORMULA void operator()(Index /*thread*/) const {
    Clock& clock = controls->clock;
    if (const NextStep taken = controls->next; taken.dt > 0) {
      ++clock.step;
      clock.time = taken.arrival;
      clock.dt = taken.dt;
      clock.allowed_dt = taken.allowed_dt;
      clock.longest_dt = std::fmax(clock.longest_dt, taken.dt);
      constexpr double last_stage = wray_rk3.back().gamma + wray_rk3.back().zeta;
      if (keeps_driving_force)
        clock.driving_force = (bulk_velocity - controls->bulk_velocity) / (last_stage * taken.dt);
    }
    controls->next = next_step(clock, limits);
  }
};

}  // namespace a2::flow
