// What a flow's step asks of its GPUs and of the links between them, for `plan`.
#pragma once

#include "kernels/flow/model.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/method/workload.hpp"

namespace a2::flow {

/// The workload of a step, with its memory left for the caller to count.
method::Workload flow_workload(const FlowModel& model, const Decomposition& decomposition);

}  // namespace a2::flow
