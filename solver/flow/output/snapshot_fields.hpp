// The arrays of a snapshot: the centred state, and on request the vorticity and Q.
#pragma once

#include "solver/flow/case/statistics_case.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

class SnapshotFields {
 public:
  SnapshotFields(Device& device, const FlowModel& flow, const FlowSolver& solver, SnapshotContents wanted);

  static void count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part, const SnapshotContents& wanted);

  /// The names and shapes of all the arrays that a snapshot may have, whatever the case now asks for.
  std::vector<io::DistributedArray> possible() const;

  /// The present step's arrays, which read from `frozen` and from copies of their own. It may wait for the device.
  std::vector<io::DistributedArray> take(const DistributedFields& frozen);

 private:
  std::vector<io::DistributedArray> usual_fields(const DistributedFields& state) const;

  Device& device_;
  const FlowModel& flow_;
  const FlowSolver& solver_;
  SnapshotContents wanted_;
  std::optional<CellSums> plane_;  ///< Gradients pass through the device a plane at a time, if any are wanted.
};

}  // namespace a2::flow
