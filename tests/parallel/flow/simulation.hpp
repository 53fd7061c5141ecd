#pragma once

#include "solver/flow/statistics/profiles.hpp"
#include "solver/flow/statistics/results.hpp"
#include "solver/flow/statistics/sampler.hpp"
#include "solver/flow/stepping/flow_solver.hpp"
#include "tests/parallel/contexts.hpp"

namespace a2::test {

/// A flow case that has started.
class Simulation {
 public:
  Simulation(comm::ParallelContext& context, std::string_view text, const std::vector<std::string>& overrides = {});

  /// Resumes a case from another simulation's present state.
  Simulation(comm::ParallelContext& context, std::string_view text, Simulation& earlier,
             const std::vector<std::string>& overrides = {});

  const flow::FlowModel& model() const { return flow_; }
  const flow::Grid& grid() const { return flow_.grid; }
  flow::FlowSolver& solver() { return solver_; }

  void take_steps(Index steps);
  void run_to(double time);

  // Each of these gathers whole arrays on every rank.
  std::vector<double> transported(int field);
  std::vector<double> velocity();
  std::vector<double> state();

  /// The array with this name in a checkpoint, or nothing if there is none.
  std::vector<double> array(const std::string& name);

  /// The largest divergence, from the arrays as a user gets them, with none of the solver's own stencils.
  double largest_divergence();

  flow::FlowAnalysis analysis(bool has_budget = false) {
    return {flow_, flow::Sampler(context_, flow_, solver_, has_budget).measure(flow::Detail::full)};
  }
  flow::Profiles profiles() { return {flow_, flow::Sampler(context_, flow_, solver_).measure()}; }

 private:
  comm::ParallelContext& context_;
  flow::FlowCase flow_;
  flow::FlowSolver solver_;
  std::vector<io::DistributedArray> arrays_ = solver_.fields().all();
};

}  // namespace a2::test
