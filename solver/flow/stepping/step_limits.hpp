// The limits on the time step that follow from a case: the CFL limit at its boundaries, and those of diffusion and of
// its other terms. kernels/flow/clock.hpp combines them with the limits that follow from the fields.
#pragma once

#include "solver/flow/case/flow_case.hpp"

namespace a2::flow {

/// The longest stable step for explicit diffusion alone; infinite if there is none.
double viscous_dt(const FlowModel& model);

/// The step in which the forces add a speed of one cell a step. It is infinite without any.
double forcing_dt(const FlowModel& model);

/// The longest stable step for the oscillations that the case's terms bring about; infinite if there are none.
double oscillation_dt(const FlowModel& model);

/// The share of its amplitude that the fastest of those oscillations loses in a period, to RK3 with this stable step.
double oscillation_loss_per_period(const FlowModel& model, double dt);

/// Samples the case's functions for its limits. Throws `InputError` if one is not finite.
StepLimits step_limits(const FlowCase& flow);

/// How many steps, up to `most`, can be queued with no risk of taking one after the step that reaches `time`.
Index steps_before_passing(double time, const Clock& clock, const StepLimits& limits, Index most);

}  // namespace a2::flow
