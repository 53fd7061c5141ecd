// The frequency at which solids shed vortices, from the times at which their lift rises through its mean.
#pragma once

#include "io/files/table.hpp"
#include "solver/flow/solids/results/solid_tables.hpp"
#include "solver/flow/solids/solids_summary.hpp"

namespace a2::flow {

/// Counts the periods of a signal as it is sampled. It keeps a few numbers, and no series.
class PeriodCounter {
 public:
  struct Estimate {
    double frequency, error;
  };

  void add(double time, double value);

  double mean() const { return mean_; }
  double rms() const { return samples_ > 0 ? std::sqrt(sum_of_squares_ / samples_) : 0; }
  /// There is none for fewer than three periods, for too few samples in each, or if they are irregular or have died
  /// away.
  std::optional<Estimate> estimate() const;

 private:
  // All are doubles, which is how a checkpoint stores them.
  double samples_ = 0, mean_ = 0, sum_of_squares_ = 0;
  double time_ = 0, value_ = 0;  ///< Those of the last sample.
  double level_ = 0;             ///< The mean so far, until the timing begins. Any fixed level gives the exact period.
  double has_dipped_ = 0;        ///< 1 once the signal has been well below that, so that ripples do not count.
  double rises_ = 0, first_rise_ = 0, last_rise_ = 0, sum_of_squared_periods_ = 0;
  double samples_timed_ = 0;
};

class Shedding {
 public:
  explicit Shedding(const FlowModel& flow) : flow_(flow), counters_(flow.solids.size()) {}

  void add(double time, const Sample& sample);
  /// Each solid's rms forces, and where its lift oscillates, the frequency and the Strouhal number.
  io::Row results(const SolidsSummary& solids, const Vector& bulk_velocity) const;

  void save(io::Tables& state) const;
  void restore(const io::Tables& state);

 private:
  const FlowModel& flow_;
  std::vector<std::array<PeriodCounter, 3>> counters_;  ///< For each component of each solid's force.
};

}  // namespace a2::flow
