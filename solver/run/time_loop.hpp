#pragma once

#include "base/errors.hpp"
#include "solver/run/checkpointer.hpp"
#include "solver/run/pace.hpp"

namespace a2 {

/// Takes a method that has started or resumed to its end, writing what the schedule asks for on the way.
class TimeLoop {
 public:
  TimeLoop(Team& team, Method& method, const Schedule& schedule, Checkpointer& checkpointer, Path folder, Log& log);

  /// Collective. Throws `SimulationError`, after noting it in the summary.
  ExitStatus run();

 private:
  /// What the ranks agree on after a leg.
  struct Verdict {
    bool stop = false;
    bool checkpoint = false;
  };

  bool is_over() const { return schedule_.is_over(method_.step(), method_.time()); }
  double fraction_done() const;
  Verdict take_leg();
  void write_history();
  void write_snapshot();
  void write_checkpoint();
  void show_progress();
  void close(const std::string& status, const Row& results, const std::string& error);

  Team& team_;
  Method& method_;
  const Schedule& schedule_;
  Checkpointer& checkpointer_;
  Path folder_;
  Log& log_;
  std::optional<History> history_;  ///< On the root.
  std::string watched_;
  Pace pace_;
  double first_fraction_;
  Stopwatch since_start_;
  Stopwatch since_checkpoint_;
  std::map<std::string, double> output_seconds_;
};

}  // namespace a2
