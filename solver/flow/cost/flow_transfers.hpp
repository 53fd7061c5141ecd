// What the ranks of a flow send each other in a step.
#pragma once

#include "kernels/flow/model.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/method/workload.hpp"

namespace a2::flow {

/// The shares of a step's GPU work that run while halos travel.
struct Overlaps {
  double in_earlier_stages;  ///< Behind the state's halos, in all stages but the last together.
  double in_last_stage;
  double of_eddy_viscosity;  ///< Behind the eddy viscosity's halos, in all stages together.
};

/// The exchanges of a step on GPUs.
std::vector<method::Transfer> flow_transfers(const FlowModel& model, const Decomposition& decomposition,
                                             const Overlaps& overlaps);

}  // namespace a2::flow
