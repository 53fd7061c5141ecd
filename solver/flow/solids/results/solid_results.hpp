// The results of a flow with solids: what each of them feels, and a pipe's friction.
#pragma once

#include "solver/flow/statistics/results.hpp"

namespace a2::flow {

/// Adds the results that are in the history too.
void add_solid_loads(const FlowModel& flow, std::vector<Result>& results);
/// Adds the others.
void add_solid_friction(const FlowModel& flow, std::vector<Result>& results);

/// A pipe's friction velocity, from the force along it.
double pipe_friction_velocity(const FlowModel& flow, const FlowAnalysis& analysis);

}  // namespace a2::flow
