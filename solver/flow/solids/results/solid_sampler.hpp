// Adds to a sample what the solids feel: their forces, torques and heat fluxes, and how well they hold the fluid.
#pragma once

#include "solver/comm/parallel_context.hpp"
#include "solver/flow/solids/results/solid_tables.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

class SolidSampler {
 public:
  SolidSampler(comm::ParallelContext& context, const FlowModel& flow, const FlowSolver& solver)
      : context_(context), flow_(flow), solver_(solver), divergence_(context.device(), "the divergence", 1) {}

  /// Completes a sample that has its `fluid_moments_table`, and turns its means over whole planes into those over their
  /// fluid. Collective.
  void complete(Sample& sample) const;

 private:
  /// What a rank measures, besides its `LinkSums`.
  struct Own {
    double leak, divergence, motion_in_mean;
  };

  void add_moments(Sample& sample, double divergence) const;
  SolidLoad load_on(std::size_t solid, std::span<const LinkSums> sums, double mean_pressure) const;

  comm::ParallelContext& context_;
  const FlowModel& flow_;
  const FlowSolver& solver_;
  Buffer<double> divergence_;
};

}  // namespace a2::flow
