// A flow's statistics: the history's rows, the averages over time, and the results with their error bars.
#pragma once

#include "solver/flow/solids/results/shedding.hpp"
#include "solver/flow/statistics/local_means.hpp"
#include "solver/flow/statistics/results.hpp"
#include "solver/flow/statistics/sampler.hpp"
#include "solver/flow/statistics/scalar_bounds.hpp"
#include "solver/flow/statistics/spectra.hpp"
#include "solver/flow/statistics/time_average.hpp"
#include "solver/flow/statistics/transfer/shell_spectrum.hpp"
#include "solver/method/method.hpp"

namespace a2::flow {

/// Measures a flow at the present step, and averages that over time. The methods that are not const are collective.
class Statistics {
 public:
  Statistics(comm::ParallelContext& context, const FlowCase& flow, const StatisticsCase& wanted, FlowSolver& solver);

  /// Adds to a tally the memory of the rank with this subdomain.
  static void count_memory(MemoryTally& tally, const FlowCase& flow, const StatisticsCase& wanted,
                           const Decomposition& decomposition, const Subdomain& part);

  /// The bytes that the `arrays` of this many whole planes add to a checkpoint.
  static double stored_bytes(const FlowCase& flow, const StatisticsCase& wanted, Index planes);

  const TimeAverage& average() const { return average_; }

  /// Notes the scalars' extremes, once the initial field is in place. Throws `InputError` if that leaves the forcing
  /// nothing to act on.
  void start();

  /// Waits for a batch of steps that ends at `step`. It queues any sample first, which saves a second wait.
  void wait_for(Index step, bool reports);

  /// Throws `SimulationError` if `wait_for` has measured a scalar that is no longer finite.
  void check_scalars() const;

  /// Adds the present step to the averages, if a sample is due.
  void sample_if_due();

  /// Whether the result in statistics.until has reached statistics.precision.
  bool is_precise_enough() const;

  io::Row history_row(double dt);
  method::BannerLine banner_line() const;
  std::vector<std::string> warnings() const;

  /// The sums on the device. They mean nothing before the first sample, and a checkpoint need not hold them then.
  std::vector<io::DistributedArray> arrays() const;
  void save(io::Tables& state) const;

  /// Takes up a checkpoint's averages. Throws `InputError` if the case continues them, but asks for other quantities.
  void restore(const io::Tables& state, double now);

  /// Writes the averages, or without samples the present step's values, and returns the results.
  io::Row write(const Path& folder, io::AsyncWriter& writer);

 private:
  /// The present step's sample, which is measured at most once in each detail.
  const Sample& now(Detail detail);

  /// The averages. The present step stands in for any table that has no samples.
  Sample means();
  void add_on_device(double weight);
  void note_imbalances(const FlowAnalysis& analysis);

  comm::ParallelContext& context_;
  const FlowCase& flow_;
  const StatisticsCase& wanted_;
  FlowSolver& solver_;
  Sampler sampler_;
  std::vector<Result> results_;
  TimeAverage average_;
  ScalarBounds bounds_;
  Shedding shedding_;
  std::vector<Spectra> spectra_;
  std::optional<LocalMeans> local_means_;
  std::optional<ShellSpectrum> shell_spectrum_;
  Sample now_;  ///< The present step's sample, once it is measured.
  Detail detail_now_ = Detail::history;
  Index measured_step_ = 0;
  bool has_results_ = false;
  std::vector<std::string> imbalances_;  ///< Each scalar's `HeatTransfer::imbalance`, as last measured.
  io::Row round_off_;                    ///< The `round_off_shares` of the last results, in single precision.
};

/// Removes the averages that an earlier invocation wrote, so that none outlives its settings.
void remove_averages(const Path& folder);

}  // namespace a2::flow
