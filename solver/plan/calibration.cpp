#include "solver/plan/calibration.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/summary.hpp"

namespace a2 {
namespace {

struct MeasuredRun {
  std::string name;
  Summary summary;
  Case run_case;
};

MeasuredRun read_run(const Path& given, std::string_view method) {
  const Path path = std::filesystem::is_directory(given) ? given / "summary.json" : given;
  const Summary summary = read_summary(path);
  if (summary.method != method) {
    throw InputError(
        fmt::format("{} is of a run of method {}, and the case is of {}", path.string(), summary.method, method));
  }
  if (summary.status == "failed" || !(summary.seconds_per_step > 0))
    throw InputError(fmt::format("{} is of a run that failed or took no step", path.string()));
  const Path as_run = path.parent_path() / "case.as-run.toml";
  const Path case_file = std::filesystem::exists(as_run) ? as_run : path.parent_path() / "case.toml";
  return {path.string(), summary, read_case(case_file, CaseFile::text_of(case_file), {})};
}

/// By bisection, since work that hides an exchange makes the time only piecewise linear in a factor.
double factor_that_gives(double seconds, const std::function<double(double)>& seconds_with) {
  double low = 1e-2;
  double high = 1e6;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = std::sqrt(low * high);
    (seconds_with(middle) < seconds ? low : high) = middle;
  }
  return low;
}

std::string calibrate_time(const MeasuredRun& run, const Catalogue& catalogue, Calibration& calibration) {
  const Summary& summary = run.summary;
  const Layout layout{summary.ranks, static_cast<int>(ceil_div(summary.ranks, summary.nodes))};
  const Machine* machine = catalogue.with(layout.ranks_per_node, summary.gpu);
  if (machine == nullptr) {
    return fmt::format("no times, since it ran on {}",
                       summary.gpu.empty() ? "CPUs" : summary.gpu + ", which no machine has");
  }
  const Workload workload = run.run_case.problem->workload(layout);
  double& factor = summary.nodes > 1 ? calibration.network_time : calibration.gpu_time;
  factor = factor_that_gives(summary.seconds_per_step, [&](double trial) {
    factor = trial;
    return time_of_step(workload, *machine, catalogue.assumptions, calibration).total();
  });
  return fmt::format("{} time x {:.3g}", summary.nodes > 1 ? "network" : "GPU", factor);
}

}  // namespace

Calibration calibrate(const std::vector<Path>& summaries, std::string_view method, const Catalogue& catalogue) {
  constexpr Index steps_for_a_mean_dt = 1000;  // The first steps say more of the initial field than of the flow.
  std::vector<MeasuredRun> runs;
  runs.reserve(summaries.size());
  for (const Path& path : summaries) runs.push_back(read_run(path, method));
  std::ranges::stable_sort(runs, {}, [](const MeasuredRun& run) { return run.summary.nodes > 1; });

  Calibration calibration;
  for (const MeasuredRun& run : runs) {
    std::string note = fmt::format("{}: {}", run.name, calibrate_time(run, catalogue, calibration));
    if (run.run_case.problem->outline().adapts_dt && run.summary.steps >= steps_for_a_mean_dt) {
      calibration.dt = run.summary.time / static_cast<double>(run.summary.steps) / run.run_case.problem->expected_dt();
      note += fmt::format("; dt x {:.3g}", calibration.dt);
    }
    calibration.notes.push_back(note);
  }
  return calibration;
}

}  // namespace a2
