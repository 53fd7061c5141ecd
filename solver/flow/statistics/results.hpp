// The named numbers that summarise a flow, such as Re_tau and the Nusselt number. The summary, the error bars and
// statistics.until all use this one list.
#pragma once

#include "solver/flow/solids/results/solid_tables.hpp"
#include "solver/flow/statistics/budget.hpp"
#include "solver/flow/statistics/gradients.hpp"
#include "solver/flow/statistics/transfer/heat_transfer.hpp"

namespace a2::flow {

/// All that follows from a sample.
struct FlowAnalysis {
  FlowAnalysis(const FlowModel& flow, const Sample& sample);
  FlowAnalysis(const FlowAnalysis&) = delete;  // The budget refers to the profiles.
  FlowAnalysis& operator=(const FlowAnalysis&) = delete;

  /// The rows of profiles.csv, which need a full sample.
  std::vector<io::Row> table() const;

  Profiles profiles;
  std::optional<Gradients> gradients;  ///< Only an earlier release's averages have none.
  std::optional<Budget> budget;
  std::vector<HeatTransfer> heat;  ///< For each scalar.
  std::vector<SolidLoad> solid_loads;
  std::vector<std::vector<double>> solid_fluxes;  ///< [scalar][solid]
  FluidTotals fluid{};
  std::vector<double> shares;  ///< The fluid's, of each plane.
  double driving_force = NAN;
  double injected_power = NAN;
};

/// A named number, and how it follows from a sample. It is NaN where it has no meaning.
struct Result {
  std::string name;
  std::function<double(const FlowAnalysis&)> value;
};

/// The results that a flow has. They hold references to `flow`, and need the analysis of a full sample.
std::vector<Result> results_of(const FlowModel& flow, bool has_budget);

/// The results' values. It leaves out those that have none, such as wall units in a fluid at rest.
io::Row evaluate(const std::vector<Result>& results, const FlowAnalysis& analysis);

/// The history's columns after those of the time step.
io::Row history_of(const FlowModel& flow, const FlowAnalysis& analysis);

}  // namespace a2::flow
