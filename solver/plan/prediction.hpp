// From a case's counts and a machine's rates to times and prices. docs/planning.md states the model.
#pragma once

#include "solver/method/step_time.hpp"
#include "solver/plan/output_time.hpp"
#include "solver/run/case.hpp"
#include "solver/run/checkpoints/checkpoint_timing.hpp"

namespace a2::plan {

/// Ratios of measured to predicted values; 1 where no run has measured one.
struct Calibration {
  method::TimeFactors time;
  double dt = 1;
  std::vector<std::string> notes;
};

struct Bill {
  double dollars_per_hour = 0;
  double hours = 0;

  /// Whether the run ever finishes. It does not if preemptions come so much faster than checkpoints that it would take
  /// over a century.
  bool ends() const { return hours < 1e6; }
  double dollars() const { return hours * dollars_per_hour; }
};

struct Prediction {
  std::string machine;
  int nodes = 1;
  int gpus = 1;
  int ranks = 1;
  std::string decomposition;
  std::string cut;
  double bytes_per_gpu = 0;
  double usable_bytes_per_gpu = 0;
  double nvlink_bytes_per_step = 0;  ///< This and the next are totals over all ranks.
  double network_bytes_per_step = 0;
  method::StepTime step;
  run::CheckpointCost checkpoint{};
  double checkpoint_interval = 0;
  std::optional<OutputCost> output;
  Bill on_demand;
  Bill spot;

  bool fits() const { return bytes_per_gpu <= usable_bytes_per_gpu; }
};

/// The mean time that `work` takes if it is saved at each `interval` and preemptions come at random (Daly, 2006). Each
/// preemption costs `restart` too. All are in seconds.
double seconds_with_preemptions(double work, double interval, const run::CheckpointCost& checkpoint, double restart,
                                double mean_life);

/// The number of steps in a run. Throws `InputError` if there are too many to count.
double count_steps(const run::Schedule& schedule, double dt);

Prediction predict(const run::Case& run_case, double steps, const method::Machine& machine, int nodes,
                   const method::Assumptions& assumed, const Calibration& calibration);

}  // namespace a2::plan
