#include "solver/run/time_loop.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/state/summary.hpp"
#include "solver/method/averaging.hpp"
#include "solver/run/checkpoints/checkpoint_timing.hpp"

namespace a2::run {
namespace {

void log_closing(Log& log, const io::Summary& summary, Index steps_taken) {
  log.line(fmt::format("\n{} at step {}, time {:g}: {} in {}, {} a step", summary.status, summary.steps, summary.time,
                       count_of(steps_taken, "step"), format_duration(summary.wall_seconds),
                       format_duration(summary.seconds_per_step)));
  log.line("Results");
  for (const auto& [name, value] : summary.results) log.labelled(name, fmt::format("{:.6g}", value));

  std::vector<std::pair<std::string, double>> phases(summary.phase_seconds.begin(), summary.phase_seconds.end());
  std::ranges::sort(phases, std::greater(), [](const auto& phase) { return phase.second; });
  log.line("Time by phase");
  for (const auto& [phase, seconds] : phases) {
    log.labelled(phase,
                 fmt::format("{:>10}  {:4.1f}%", format_duration(seconds), 100 * seconds / summary.wall_seconds));
  }
}

}  // namespace

TimeLoop::TimeLoop(comm::ParallelContext& context, method::Method& method, const Case& run_case, Recorder& recorder,
                   RecordKeeper& record, const StopRequests& stop_requests, Path folder, Log& log)
    : context_(context),
      method_(method),
      case_(run_case),
      schedule_(run_case.schedule),
      outline_(run_case.problem->outline()),
      nodes_(context.ranks().count_nodes()),
      recorder_(recorder),
      record_(record),
      stop_requests_(stop_requests),
      folder_(std::move(folder)),
      log_(log),
      first_fraction_(fraction_done()) {
  comm::MpiSession::note_step(method_.step());
  if (context_.ranks().is_root() && !is_over()) std::filesystem::remove(folder_ / "summary.json");
}

ExitStatus TimeLoop::run() {
  io::Row results;
  try {
    step_and_record();
    timed("last files", [&] {
      recorder_.finish();
      results = recorder_.write_results();
    });
  } catch (const SimulationError& error) {
    close("failed", {}, error.what());
    throw;
  }
  record_.update_with_results(is_over());
  if (is_over() && !method_.is_precise_enough() && !case_.settings.value_of("statistics.until").empty())
    record_.warn_for_now("the run reached its end before the result in statistics.until reached statistics.precision.");
  close(is_over() ? "finished" : "stopped", results, "");
  if (method_.is_precise_enough()) log_.line("The result in statistics.until has reached statistics.precision.");
  log_.line(is_over() ? fmt::format("Output is in {}", folder_.string())
                      : "To resume, run the same command again, without --fresh.");
  return is_over() ? ExitStatus::finished : ExitStatus::stopped_early;
}

void TimeLoop::step_and_record() {
  const bool owes_snapshot = first_step_owes_snapshot();
  StopReason stop = finish_step();
  if (!method_.iteration()) record_step(owes_snapshot, stop);

  while (stop == StopReason::none && !is_over()) {
    const double earlier = method_.time();
    const Verdict verdict = take_batch();
    const Index step = method_.step();
    comm::MpiSession::note_step(step);
    stop = verdict.stop == StopReason::none ? finish_step() : verdict.stop;
    if (method_.iteration()) break;
    record_step(schedule_.snapshot_is_due(step, method_.time(), earlier), stop);
    if ((schedule_.checkpoint_is_due(step) || verdict.checkpoint) && !method_.is_running_away()) write_checkpoint();
    recorder_.poll();
    show_progress();
  }
  write_checkpoint();
}

/// Whether the first step needs a snapshot. A resumed run's has had one, unless that step was left unfinished.
bool TimeLoop::first_step_owes_snapshot() const {
  if (method_.step() == 0) return schedule_.snapshots_recur();
  return method_.iteration() &&
         schedule_.snapshot_is_due(method_.step(), method_.time(), method_.time() - case_.problem->expected_dt().value);
}

void TimeLoop::record_step(bool snapshot_is_due, StopReason stop) {
  if (schedule_.history_is_due(method_.step()) || is_over() || stop != StopReason::none) write_history();
  timed("history", [&] { recorder_.write_due_output(); });
  if (snapshot_is_due || (is_over() && schedule_.final_snapshot))
    timed("snapshots", [&] { recorder_.write_snapshot(); });
}

TimeLoop::Verdict TimeLoop::take_batch() {
  const Index first_step = method_.step();
  method::StepBatch batch = schedule_.next_batch(first_step, method_.time(), step_rate_.steps_in_next_batch());
  batch.times_phases = step_rate_.times_next_batch();
  const Verdict verdict = work_and_agree(step_rate_, [&] { method_.advance(batch); });
  step_rate_.record(method_.step() - first_step, verdict.batch_seconds);
  return verdict;
}

/// Takes any iterations that the present step has left, in batches as steps are, until they end or the run must stop.
StopReason TimeLoop::finish_step() {
  StepRateEstimate step_rate(context_.device().is_gpu(), case_.hang_limit);
  while (method_.iteration()) {
    const Index iterations = step_rate.steps_in_next_batch();
    std::string status;
    Verdict verdict;
    timed("minimising", [&] { verdict = work_and_agree(step_rate, [&] { status = method_.iterate(iterations); }); });
    step_rate.record(iterations, verdict.batch_seconds);
    log_.progress(fraction_done(), status);
    record_.update();
    if (verdict.stop != StopReason::none) return verdict.stop;
    if (verdict.checkpoint && method_.iteration()) write_checkpoint();
    recorder_.poll();
  }
  return StopReason::none;
}

TimeLoop::Verdict TimeLoop::work_and_agree(const StepRateEstimate& step_rate, const std::function<void()>& work) {
  const Stopwatch stopwatch;
  try {
    work();
  } catch (const SimulationError&) {
    write_history();
    recorder_.finish();
    throw;
  }

  const double seconds = stopwatch.seconds();
  const double longest_batch = std::max(seconds, step_rate.seconds_of_next_batch());
  Verdict agreed{seconds, stop_requests_.reason(checkpoint_seconds(), longest_batch), checkpoint_time_has_come()};
  for (const Verdict& other : context_.ranks().all_gather(agreed)) {
    agreed = {std::max(agreed.batch_seconds, other.batch_seconds), std::max(agreed.stop, other.stop),
              agreed.checkpoint || other.checkpoint};
  }
  if (agreed.stop != StopReason::none && !is_over())
    log_.notice(fmt::format("stopping because of {}", describe(agreed.stop)));
  if (agreed.stop == StopReason::stop_file) stop_requests_.remove_stop_file();
  return agreed;
}

double TimeLoop::checkpoint_seconds() const {
  constexpr double bytes_per_second_until_measured = 200e6;  // Filestore's basic tier takes 350 MiB a second.
  return recorder_.checkpoints().last_seconds().value_or(outline_.checkpoint_bytes / bytes_per_second_until_measured);
}

/// Whether a timed checkpoint is due. None is while another is under way: a slow disk makes checkpoints rarer, and does
/// not hold up the run.
bool TimeLoop::checkpoint_time_has_come() const {
  const CheckpointPolicy& policy = case_.checkpoints;
  const std::optional<double> duration = recorder_.checkpoints().last_seconds();
  const double mean_life = policy.mean_seconds_between_preemptions / nodes_;
  const double automatic = duration ? best_checkpoint_interval({checkpoint_stall_, *duration}, mean_life)
                                    : mean_life / 500;  // An early one, to measure the cost.
  return !recorder_.checkpoints().is_under_way() && since_checkpoint_.seconds() >= policy.seconds.value_or(automatic);
}

void TimeLoop::write_history() {
  timed("history", [&] {
    const io::Row row = method_.history_row();
    recorder_.write_history(row);
    const std::vector<std::string> watched = method_.watched_columns();
    watched_.clear();
    for (const auto& [name, value] : row) {
      if (std::ranges::count(watched, name) > 0) watched_ += fmt::format("  {} {:.4g}", name, value);
    }
  });
}

void TimeLoop::write_checkpoint() {
  since_checkpoint_ = {};
  record_.update();
  timed("checkpoints", [&] { recorder_.write_checkpoint(); });
  checkpoint_stall_ = since_checkpoint_.seconds();
}

void TimeLoop::timed(const char* phase, const std::function<void()>& write) {
  const Stopwatch stopwatch;
  write();
  output_seconds_[phase] += stopwatch.seconds();
}

double TimeLoop::fraction_done() const {
  if (is_over()) return 1;
  if (method_.step() == 0) return 0;
  return std::max(static_cast<double>(method_.step()) / static_cast<double>(schedule_.last_step),
                  method_.time() / schedule_.end_time);
}

void TimeLoop::show_progress() {
  const double fraction = fraction_done();
  const double seconds_left = since_start_.seconds() * (1 - fraction) / (fraction - first_fraction_);
  log_.progress(fraction, fmt::format("ETA {:<9}  step {}  time {:.5g}{}", format_duration(seconds_left),
                                      method_.step(), method_.time(), watched_));
}

void TimeLoop::close(const std::string& status, const io::Row& results, const std::string& error) {
  io::Summary summary{
      .status = status,
      .error = error,
      .steps = method_.step(),
      .time = method_.time(),
      .method = outline_.method,
      .size = outline_.size,
      .ranks = context_.size(),
      .nodes = nodes_,
      .device = context_.device().is_gpu() ? "gpu" : "cpu",
      .gpu = context_.device().model(),
      .transport = context_.topology().transport_names(),
      .cut = method_.cut(),
      .precision = method_.precision(),
      .seconds_per_step = step_rate_.seconds_per_step(),
      .wall_seconds = since_start_.seconds(),
      .phase_seconds = output_seconds_,
      .results = results,
      .averaging_began = error.empty() ? method::Averaging::beginning_in(method_.state()) : std::nullopt,
      .changes = {},
      .warnings = {}};
  record_.add_to(summary);
  for (const auto& [phase, share] : context_.device().phases().shares())
    summary.phase_seconds[phase] = share * step_rate_.seconds();
  try {
    if (context_.ranks().is_root()) io::write_summary(folder_ / "summary.json", summary);
  } catch (const std::system_error&) {
    if (error.empty()) throw;  // Otherwise the first failure is the one to report.
  }
  if (error.empty()) log_closing(log_, summary, step_rate_.steps());
}

}  // namespace a2::run
