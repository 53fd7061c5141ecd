// Everything that one measuring stage samples: the thermodynamic averages, and the case's other observables.
#pragma once

#include "solver/md/analysis/observable.hpp"

namespace a2::md {

class StageSamples {
 public:
  /// `stages` are several only for a checkpoint that pooled them. `origins` is null unless the case measures diffusion.
  StageSamples(const MdCase& md, Range stages, TimeOrigins* origins);

  Range stages() const { return stages_; }

  /// The stage's number in the case, such as "2", or for pooled stages such as "2to4".
  std::string label() const;

  const method::ResultSeries& averages() const { return averages_; }

  /// Whether anything is sampled at this step.
  bool is_due_at(Index step) const;
  /// Whether a sample at this step needs the solver's sums.
  bool needs_thermo_at(Index step) const;

  /// Samples whatever is due, collectively. The solver must be synchronised, with its sums if `needs_thermo_at`.
  void sample(MdSolver& solver, Index step, double time);

  /// The stage's results. `now` is a row of the history, which stands in for the averages if they have no samples.
  io::Row results(const io::Row& now) const;

  /// Writes the observables' tables into a folder.
  void write(const Path& folder) const;

  /// A warning for each result that the case asks for and that there are too few samples to give.
  std::vector<std::string> shortfalls() const;

  /// The tables that a checkpoint holds of this stage.
  io::Tables saved() const;
  void restore(const io::Tables& state);

 private:
  double thermodynamic_samples() const { return averages_.of("temperature").samples(); }

  const MdCase& md_;
  Range stages_;
  method::ResultSeries averages_;
  std::optional<double> averaging_began_;  ///< The time of the first thermodynamic sample.
  std::vector<std::unique_ptr<Observable>> observables_;
};

}  // namespace a2::md
