#pragma once

#include "solver/md/structure.hpp"
#include "solver/method/result_series.hpp"

namespace a2 {

/// Langevin friction heats the motion of the whole system too; otherwise that is fixed along periodic axes.
double degrees_of_freedom(const MdCase& md, const Stage& stage);

/// The history's columns, in the case's units.
Row thermodynamics(const MdCase& md, const Stage& stage, const MdControls& controls);

/// All that is averaged over a run's measuring stages. What is not const is collective.
class Measurements {
 public:
  Measurements(Device& device, const MdCase& md);

  bool has_samples() const { return has_samples_; }
  bool are_precise_enough() const { return averages_.meets(md_.averaging.goal); }
  bool averages_at(Index step, double time, const Stage& stage) const;
  bool samples_at(Index step, double time, const Stage& stage) const;

  /// The solver must have settled, and measured if `averages_at`.
  void sample(MdSolver& solver, Index step, double time, const Stage& stage);

  /// `now` stands in for the averages if there are no samples.
  Row results(const Row& now) const;
  void write(const Path& folder) const;

  void save(Tables& state) const;
  void restore(const Tables& state, double now);

 private:
  bool is_on(double time, const Stage& stage) const { return stage.measures && time >= md_.averaging.start; }
  Row averaged_quantities(const Row& thermodynamics) const;

  const MdCase& md_;
  bool has_samples_ = false;
  ResultSeries averages_;
  std::optional<RadialDistribution> rdf_;
  SquaredDisplacement msd_;
};

}  // namespace a2
