// The interface of an MD measurement, such as g(r). To add one, derive from `Observable`, read its keys in
// solver/md/case/measurement_case.cpp, and list it in `make_observables`.
#pragma once

#include <memory>

#include "solver/md/case/md_case.hpp"
#include "solver/method/result_series.hpp"

namespace a2::md {

class MdSolver;
class TimeOrigins;

/// A CSV file of results.
struct ResultTable {
  std::string file_name;
  std::vector<io::Row> rows;  ///< Without any, no file is written.
};

/// One measurement's samples from one stage of a run. Making one must be cheap, and must not communicate.
class Observable {
 public:
  virtual ~Observable() = default;

  virtual bool is_due_at(Index step) const = 0;
  /// Whether a sample reads the solver's energies, virial or kinetic energy.
  virtual bool needs_thermo() const { return false; }

  /// Takes a sample, collectively, from a solver that has been synchronised. Any numbers that it returns join the
  /// stage's averages, which give them error bars and keep them in checkpoints.
  virtual io::Row sample(MdSolver& solver, double time) = 0;

  /// The measurement's results for the summary, given the stage's averages.
  virtual io::Row results(const method::ResultSeries& /*averages*/) const { return {}; }
  virtual std::vector<ResultTable> tables() const { return {}; }

  /// A warning, if there are too few samples for a result that the case asks for; otherwise empty.
  virtual std::string shortfall(const method::ResultSeries& averages) const = 0;

  /// Adds to a checkpoint whatever the measurement has gathered besides the stage's averages.
  virtual void save(io::Tables& /*state*/) const {}
  virtual void restore(const io::Tables& /*state*/) {}
};

/// A stage's measurements, without samples, in the order in which they are taken and reported. `origins` is null unless
/// the case measures diffusion.
std::vector<std::unique_ptr<Observable>> make_observables(const MdCase& md, const Stage& stage, TimeOrigins* origins);

}  // namespace a2::md
