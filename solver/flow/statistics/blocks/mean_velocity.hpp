// The present mean velocity in each whole plane, on the device, about which the budget takes its fluctuations.
#pragma once

#include "kernels/flow/statistics/cell_sums.hpp"
#include "solver/comm/reduction.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

class MeanVelocity {
 public:
  MeanVelocity(comm::ParallelContext& context, const Grid& grid, const FlowSolver& solver);

  static void count_memory(MemoryTally& tally, const Grid& grid, const Decomposition& decomposition,
                           const Subdomain& part);

  /// Queues the measurement, and returns where the means will be, for the slab's planes from -1 to nz. Collective.
  const Vector* measure();

 private:
  Device& device_;
  const FlowSolver& solver_;
  CellSums shares_;
  Buffer<double> means_;  ///< The means of all the grid's planes, with the ghost plane at each end.
  comm::Reduction reduction_;
};

}  // namespace a2::flow
