#include "solver/plan/output_time.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"

namespace a2::plan {
namespace {

double count_frames(const run::Schedule& schedule, double steps, double dt) {
  if (!schedule.snapshots_recur()) return 0;
  const double after_first = std::floor(steps / static_cast<double>(schedule.snapshot_every)) +
                             std::floor(steps * dt / schedule.snapshot_interval);
  return 1 + std::min(steps, after_first);
}

}  // namespace

std::optional<OutputCost> cost_of_output(const run::Case& run_case, const method::Layout& layout, double steps,
                                         double stepping_seconds, const method::Assumptions& assumed) {
  const std::optional<method::OutputWork> work = run_case.problem->output_work(layout);
  if (!work) return std::nullopt;
  using Write = method::OutputWork::Write;
  const auto copying = [&](const Write& write) { return write.copied_bytes / (assumed.host_copy_gb_per_s * 1e9); };
  const auto writing = [&](const Write& write) {
    return std::max(write.writer_seconds, write.file_bytes / (assumed.durable_mib_per_s * 0x1p20));
  };
  const double frames = count_frames(run_case.schedule, steps, run_case.problem->expected_dt().value);
  // A frame is written behind the steps up to the next, which waits for whatever is left.
  const double not_hidden = std::max(0.0, frames * writing(work->frame) - stepping_seconds);
  const double last_files = copying(work->last_files) + writing(work->last_files);
  return OutputCost{frames, frames * copying(work->frame) + not_hidden + last_files, work->host_bytes};
}

std::string describe(const OutputCost& cost) {
  return fmt::format("{} and the last files add {} to the run, and staging takes {} on the host for each GPU",
                     count_of(static_cast<Index>(cost.frames), "frame"), format_duration(cost.seconds),
                     format_bytes(cost.host_bytes));
}

}  // namespace a2::plan
