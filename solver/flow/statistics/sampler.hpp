// Takes samples: it sums each table's formula on the device, and adds up all ranks' shares of the means.
#pragma once

#include "solver/flow/solids/results/solid_sampler.hpp"
#include "solver/flow/statistics/blocks/mean_velocity.hpp"
#include "solver/flow/statistics/sample.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

/// How one of a sample's tables is measured.
struct Measurement {
  std::string table;
  Index rows;  ///< The whole table's rows.
  Bins bins;   ///< This rank's cells.
  Index width;
  Detail detail;                       ///< The least detail that includes the table.
  std::function<void(CellSums&)> add;  ///< Adds the table's formulas to sums that start at zero.
};

class Sampler {
 public:
  Sampler(comm::ParallelContext& context, const FlowModel& flow, FlowSolver& solver, bool has_budget = false);

  static void count_memory(MemoryTally& tally, const FlowModel& flow, const Decomposition& decomposition,
                           const Subdomain& part, bool has_budget);

  /// Samples the flow after the steps that are queued. It waits for the device once, which brings the solver's clock up
  /// to date. Collective.
  Sample measure(Detail detail = Detail::history);

 private:
  /// A table's sums, and the memory through which they reach the host without a wait of their own.
  struct TableSums {
    Measurement measurement;
    CellSums on_device;
    Buffer<double> on_host;
  };

  comm::ParallelContext& context_;
  FlowSolver& solver_;
  std::unique_ptr<MeanVelocity> mean_velocity_;  ///< Null without a budget.
  std::vector<TableSums> tables_;
  std::optional<SolidSampler> solids_;
};

}  // namespace a2::flow
