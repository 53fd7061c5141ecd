#include "solver/run/time_loop.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/summary.hpp"
#include "solver/run/signals.hpp"

namespace a2 {
namespace {

void log_closing(Log& log, const Summary& summary, Index steps_taken) {
  log.line(fmt::format("\n{} at step {}, time {:g}: {} in {}, {} a step", summary.status, summary.steps, summary.time,
                       count_of(steps_taken, "step"), format_duration(summary.wall_seconds),
                       format_duration(summary.seconds_per_step)));
  log.line("Results");
  for (const auto& [name, value] : summary.results) log.fact(name, fmt::format("{:.6g}", value));

  std::vector<std::pair<std::string, double>> phases(summary.phase_seconds.begin(), summary.phase_seconds.end());
  std::ranges::sort(phases, std::greater(), [](const auto& phase) { return phase.second; });
  log.line("Time by phase");
  for (const auto& [phase, seconds] : phases) {
    log.fact(phase, fmt::format("{:>10}  {:4.1f}%", format_duration(seconds), 100 * seconds / summary.wall_seconds));
  }
}

}  // namespace

TimeLoop::TimeLoop(Team& team, Method& method, const Schedule& schedule, Checkpointer& checkpointer, Path folder,
                   Log& log)
    : team_(team),
      method_(method),
      schedule_(schedule),
      checkpointer_(checkpointer),
      folder_(std::move(folder)),
      log_(log),
      first_fraction_(fraction_done()) {
  MpiSession::note_step(method_.step());
  method_.open_output(folder_);
  if (!team_.ranks().is_root()) return;
  history_.emplace(folder_ / "history.csv", method_.step());
  if (!is_over()) std::filesystem::remove(folder_ / "summary.json");
}

ExitStatus TimeLoop::run() {
  if (schedule_.history_is_due(method_.step()) || is_over()) write_history();
  if (method_.step() == 0 && schedule_.snapshots_recur()) write_snapshot();
  if (is_over() && schedule_.final_snapshot) write_snapshot();

  for (bool is_last = is_over(); !is_last;) {
    const double earlier = method_.time();
    const Verdict verdict = take_leg();
    const Index step = method_.step();
    MpiSession::note_step(step);
    is_last = is_over() || verdict.stop;
    if (schedule_.history_is_due(step) || is_last) write_history();
    if (schedule_.snapshot_is_due(step, method_.time(), earlier) || (is_over() && schedule_.final_snapshot))
      write_snapshot();
    if ((schedule_.checkpoint_is_due(step) || verdict.checkpoint) && !method_.is_running_away()) write_checkpoint();
    show_progress();
  }

  write_checkpoint();
  close(is_over() ? "finished" : "stopped", method_.write_results(), "");
  log_.line(is_over() ? fmt::format("Output is in {}", folder_.string())
                      : "To resume, run the same command again, without --fresh.");
  return is_over() ? ExitStatus::finished : ExitStatus::stopped_early;
}

TimeLoop::Verdict TimeLoop::take_leg() {
  const Index first_step = method_.step();
  Leg leg = schedule_.next_leg(first_step, method_.time(), pace_.steps_in_next_leg());
  leg.times_phases = pace_.times_next_leg();
  const Stopwatch stopwatch;
  try {
    method_.advance(leg);
  } catch (const SimulationError& error) {
    write_history();
    if (history_) history_->flush();
    close("failed", {}, error.what());
    throw;
  }

  struct Opinion {
    double seconds;
    Verdict verdict;
  };
  Opinion agreed{stopwatch.seconds(),
                 {stop_was_requested(), since_checkpoint_.seconds() >= schedule_.checkpoint_seconds}};
  for (const Opinion& other : team_.ranks().gather(agreed)) {
    agreed = {std::max(agreed.seconds, other.seconds),
              {agreed.verdict.stop || other.verdict.stop, agreed.verdict.checkpoint || other.verdict.checkpoint}};
  }
  pace_.record(method_.step() - first_step, agreed.seconds);
  return agreed.verdict;
}

void TimeLoop::write_history() {
  const Stopwatch stopwatch;
  const Row row = method_.history_row();
  if (history_) history_->append(method_.step(), method_.time(), row);
  const std::vector<std::string> watched = method_.watched_columns();
  watched_.clear();
  for (const auto& [name, value] : row) {
    if (std::ranges::count(watched, name) > 0) watched_ += fmt::format("  {} {:.4g}", name, value);
  }
  output_seconds_["history"] += stopwatch.seconds();
}

void TimeLoop::write_snapshot() {
  const Stopwatch stopwatch;
  method_.write_snapshot();
  team_.ranks().barrier();  // Or the others would count the root's writing as time spent stepping.
  output_seconds_["snapshots"] += stopwatch.seconds();
}

void TimeLoop::write_checkpoint() {
  const Stopwatch stopwatch;
  if (history_) history_->flush();  // A resumed run trusts the history up to its checkpoint.
  checkpointer_.save(method_);
  team_.ranks().barrier();
  output_seconds_["checkpoints"] += stopwatch.seconds();
  since_checkpoint_ = {};
}

double TimeLoop::fraction_done() const {
  if (is_over()) return 1;
  return std::max(static_cast<double>(method_.step()) / static_cast<double>(schedule_.last_step),
                  method_.time() / schedule_.end_time);
}

void TimeLoop::show_progress() {
  const double fraction = fraction_done();
  const double seconds_left = since_start_.seconds() * (1 - fraction) / (fraction - first_fraction_);
  log_.progress(fraction, fmt::format("ETA {:<9}  step {}  time {:.5g}{}", format_duration(seconds_left),
                                      method_.step(), method_.time(), watched_));
}

void TimeLoop::close(const std::string& status, const Row& results, const std::string& error) {
  Summary summary{.status = status,
                  .error = error,
                  .steps = method_.step(),
                  .time = method_.time(),
                  .ranks = team_.size(),
                  .device = team_.device().is_gpu() ? "gpu" : "cpu",
                  .transport = team_.topology().transport_names(),
                  .seconds_per_step = pace_.seconds_per_step(),
                  .wall_seconds = since_start_.seconds(),
                  .phase_seconds = output_seconds_,
                  .results = results};
  for (const auto& [phase, share] : team_.device().phases().shares())
    summary.phase_seconds[phase] = share * pace_.seconds();
  // A finished run that is started again keeps its timings.
  const Path path = folder_ / "summary.json";
  if (team_.ranks().is_root() && !summary_says_finished(path, summary.steps)) write_summary(path, summary);
  if (error.empty()) log_closing(log_, summary, pace_.steps());
}

}  // namespace a2
