// A check on the resolution: each scalar's extremes, against those that the maximum principle allows.
#pragma once

#include "io/files/table.hpp"
#include "kernels/flow/statistics/extremes.hpp"
#include "solver/flow/statistics/sample.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

/// Tracks each scalar's minimum and maximum. Central differences overshoot those of the initial field and the boundary
/// values where the grid is too coarse. The methods that take a sample, which must be of the present step, wait for the
/// device and are collective.
class ScalarBounds {
 public:
  ScalarBounds(comm::ParallelContext& context, const FlowModel& flow, const FlowSolver& solver);

  static void count_memory(MemoryTally& tally, const FlowModel& flow) { allocate(tally, flow); }

  void note_initial_field(const Sample& now);
  void add(const Sample& now);

  /// The results NAME_least and NAME_most, over the samples and the present step, and NAME_overshoot where the
  /// principle holds.
  io::Row results(const Sample& now);

  void save(io::Tables& state) const;
  void restore(const io::Tables& state, bool continues_averages);

 private:
  using ByScalar = std::map<std::string, Extremes>;

  static Buffer<Departures> allocate(Allocator& allocator, const FlowModel& flow) {
    return {allocator, "the scalars' extremes", std::ssize(flow.scalars)};
  }

  /// The present extremes, widened to include the earlier ones.
  ByScalar measure(const Sample& now, const ByScalar& earlier = {});

  comm::ParallelContext& context_;
  const FlowModel& flow_;
  const FlowSolver& solver_;
  Buffer<Departures> departures_;
  ByScalar initial_;  ///< The initial extremes, unless the run's checkpoint lacks them.
  ByScalar sampled_;
  bool was_single_;  ///< Whether any part of the run has been in single precision, whose round-off stays in a scalar.
};

}  // namespace a2::flow
