#include "solver/plan/calibration.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/state/summary.hpp"

namespace a2::plan {
namespace {

struct MeasuredRun {
  std::string name;
  io::Summary summary;
  run::Case run_case;
};

MeasuredRun read_run(const Path& given, std::string_view method) {
  const Path path = std::filesystem::is_directory(given) ? given / "summary.json" : given;
  const io::Summary summary = io::read_summary(path);
  if (summary.method != method) {
    throw InputError(
        fmt::format("{} is of a run of method {}, and the case is of {}", path.string(), summary.method, method));
  }
  if (summary.status == "failed" || !(summary.seconds_per_step > 0))
    throw InputError(fmt::format("{} is of a run that failed or took no step", path.string()));
  const Path as_run = path.parent_path() / "case.as-run.toml";
  const Path case_file = std::filesystem::exists(as_run) ? as_run : path.parent_path() / "case.toml";
  return {path.string(), summary, run::read_case(case_file, io::CaseFile::text_of(case_file), {})};
}

/// Finds the factor that gives a measured time, by bisection, since work that hides an exchange makes the time only
/// piecewise linear in a factor. None if no factor within reason does.
std::optional<double> factor_that_gives(double seconds, const std::function<double(double)>& seconds_with) {
  double low = 0.1;
  double high = 1000;
  if (seconds_with(low) > seconds || seconds_with(high) < seconds) return std::nullopt;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = std::sqrt(low * high);
    (seconds_with(middle) < seconds ? low : high) = middle;
  }
  return low;
}

/// Calibrates from one run, and returns a note of what that changed.
std::string calibrate_time(const MeasuredRun& run, const method::Catalogue& catalogue, Calibration& calibration) {
  const io::Summary& summary = run.summary;
  const method::Layout layout{summary.ranks, static_cast<int>(ceil_div(summary.ranks, summary.nodes))};
  const method::Machine* machine = catalogue.with(layout.most_ranks_on_a_node(), summary.gpu);
  if (summary.gpu.empty()) return "no times, since it ran on CPUs";
  if (machine == nullptr)
    return fmt::format("no times, since no machine has {}", count_of(layout.most_ranks_on_a_node(), summary.gpu));

  const method::Workload workload = run.run_case.problem->workload(layout);
  double kernels = workload.kernels;
  for (const method::KernelWork& work : workload.kernel_work) kernels += work.calls * work.overhead;
  const double launching = kernels * catalogue.assumptions.kernel_us * 1e-6;
  if (time_of_step(workload, *machine, catalogue.assumptions).gpu < 4 * launching)
    return "no times, since it is too small to fill its GPUs";

  const auto scaled = summary.nodes > 1 ? &method::TimeFactors::network_time : &method::TimeFactors::gpu_time;
  const std::optional<double> factor = factor_that_gives(summary.seconds_per_step, [&](double value) {
    method::TimeFactors trial = calibration.time;
    trial.*scaled = value;
    return time_of_step(workload, *machine, catalogue.assumptions, trial).total();
  });
  if (!factor) {
    return summary.nodes > 1 ? "no times, since it needs a run on one node beside it"
                             : "no times, since it is beyond belief";
  }
  calibration.time.*scaled = *factor;
  return fmt::format("{} time x {:.3g}", summary.nodes > 1 ? "network" : "GPU", *factor);
}

}  // namespace

Calibration calibrate(const std::vector<Path>& summaries, const method::Problem& problem,
                      const method::Catalogue& catalogue) {
  constexpr Index steps_for_a_mean_dt = 1000;  // The first steps say more of the initial field than of the flow.
  std::vector<MeasuredRun> runs;
  runs.reserve(summaries.size());
  for (const Path& path : summaries) runs.push_back(read_run(path, problem.outline().method));
  std::ranges::stable_sort(runs, {}, [](const MeasuredRun& run) {
    return std::pair(run.summary.nodes > 1, run.run_case.problem->outline().size / run.summary.ranks);
  });

  Calibration calibration;
  for (const MeasuredRun& run : runs) {
    std::string note = fmt::format("{}: {}", run.name, calibrate_time(run, catalogue, calibration));
    const method::ExpectedDt expected = run.run_case.problem->expected_dt();
    if (expected.basis != method::ExpectedDt::Basis::given && expected.basis == problem.expected_dt().basis &&
        run.summary.steps >= steps_for_a_mean_dt) {
      calibration.dt = run.summary.time / static_cast<double>(run.summary.steps) / expected.value;
      note += fmt::format("; dt x {:.3g}", calibration.dt);
    }
    calibration.notes.push_back(note);
  }
  return calibration;
}

}  // namespace a2::plan
