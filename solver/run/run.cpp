#include "solver/run/run.hpp"

#include <fmt/core.h>

#include "base/build.hpp"
#include "base/text.hpp"
#include "solver/comm/versions.hpp"
#include "solver/run/folder/folder_claim.hpp"
#include "solver/run/folder/opening.hpp"
#include "solver/run/folder/output_folder.hpp"
#include "solver/run/job.hpp"
#include "solver/run/report_command.hpp"
#include "solver/run/time_loop.hpp"

namespace a2::run {
namespace {

/// Reads the root's copy of the case on every rank. Each rank reads for itself the files that the case names.
Case read_case_together(const comm::Communicator& world, const RunRequest& request) {
  const comm::Watchdog watchdog(Case().hang_limit);
  std::string text;
  world.check_together([&] {
    if (world.is_root()) text = io::CaseFile::text_of(request.case_file);
  });
  text = world.first_text(text);
  Case run_case;
  world.check_together([&] { run_case = read_case(request.case_file, text, request.overrides); });
  return run_case;
}

/// Refuses a case that would not fit in memory, and returns the banner's line about memory.
std::string check_memory(const comm::ParallelContext& context, const comm::RankPlacement& placement,
                         const method::Problem& problem) {
  const bool on_gpu = context.device().is_gpu();
  const char* where = on_gpu ? "GPU" : "node";
  const method::Layout layout(context.topology().islands());
  double needed = 0;
  auto available = static_cast<double>(context.device().free_bytes());
  for (const int rank : placement.ranks_sharing_memory()) {
    needed += on_gpu ? problem.workload(layout).memory_needed() : problem.bytes_on_cpu(rank, layout);
    available += on_gpu ? gpu_scratch_bytes : 0;  // The scratch space is part of the need, and has been taken already.
  }
  context.ranks().check_together([&] {
    if (needed <= available) return;
    throw InputError(
        fmt::format("{}: the case needs {} of memory on a {} that has {} free. Make it smaller, or use more {}s",
                    problem.outline().size_key, format_bytes(needed), where, format_bytes(available), where));
  });
  return fmt::format("{} of {} free on each {}", format_bytes(needed), format_bytes(available), where);
}

void check_output(const comm::ParallelContext& context, const Path& folder, const method::Problem& problem) {
  context.ranks().check_together([&] {
    for (const Path& input : problem.input_files()) {
      if (!is_output_in(folder, input)) continue;
      throw InputError(
          fmt::format("this run would replace its own input, {}. Choose another --output", input.string()));
    }
    if (const auto obstacle = obstacle_to_writing(folder)) {
      throw InputError(fmt::format("cannot write in the output folder {}: {}", folder.string(), *obstacle));
    }
  });
}

void log_hardware(Log& log, const comm::ParallelContext& context, const comm::RankPlacement& placement,
                  const std::string& memory) {
  log.labelled("memory", memory);
  const char* label = "ranks";
  for (const std::string& node : placement.describe()) log.labelled(std::exchange(label, ""), node);
  if (placement.sleepers() > 0)
    log.labelled("", fmt::format("{} asleep, with nothing to do", count_of(placement.sleepers(), "surplus rank")));
  const Index islands = std::ssize(context.topology().islands());
  log.labelled("transport",
               context.topology().transport_names() + (islands > 1 ? fmt::format(", over {} islands", islands) : ""));
  label = "libraries";
  for (const std::string& versions : comm::library_versions_on(context.ranks()))
    log.labelled(std::exchange(label, ""), versions);
}

std::optional<std::string> warning_of_no_averages(const Case& run_case) {
  const std::string start = run_case.settings.value_of("statistics.start");
  if (start.empty() || std::stod(start) <= run_case.schedule.end_time) return std::nullopt;
  return "statistics.start is after time.end, so the run will end before it has averages.";
}

ExitStatus work(comm::RankPlacement& placement, const Case& run_case, const RunRequest& request, Stopwatch started,
                comm::Watchdog& watchdog) {
  comm::ParallelContext context = placement.make_context();
  Log log(context.ranks().is_root());
  for (const std::string& warning : placement.warnings()) log.warn(warning);
  const Path folder = request.output.empty() ? "out" / request.case_file.stem() : request.output;
  const std::string memory = check_memory(context, placement, *run_case.problem);
  check_output(context, folder, *run_case.problem);
  std::optional<FolderClaim> claim;
  context.ranks().check_together([&] {
    if (context.ranks().is_root()) claim.emplace(folder, [&](const std::string& text) { log.warn(text); });
  });

  const std::unique_ptr<method::Method> method = run_case.problem->build(context);
  const bool is_root = context.ranks().is_root();
  std::optional<Resumption> resumption;
  if (!request.fresh) resumption = restore_newest(context.ranks(), folder, run_case, *method, log);
  if (!resumption) method->start();
  context.ranks().check_together([&] {
    if (resumption && is_root) check_resumed_run(folder, run_case, *resumption, *method);
  });

  // The input is sound. Only from here on does anything in the folder change.
  log.line(fmt::format("a2solve {}: {}", version, request.case_file.string()));
  for (const auto& [label, text] : method->banner()) log.labelled(label, text);
  log_hardware(log, context, placement, memory);
  log.labelled("output", folder.string());
  io::RunRecord opened;
  if (is_root) {
    opened = resumption ? open_resumed_run(folder, request.case_file, run_case, *resumption, *method, log)
                        : open_new_run(folder, request.case_file, run_case, log);
  }
  RecordKeeper record(std::move(opened), is_root ? folder : Path(), resumption.has_value(), *method, log);
  record.update();
  if (const auto warning = warning_of_no_averages(run_case)) record.warn_for_now(*warning);

  Recorder recorder(context.ranks(), folder, run_case, *method,
                    resumption ? resumption->kept : std::vector<io::CheckpointId>(), log);
  record.update();
  log.line("");
  const StopRequests stop_requests = is_root ? StopRequests(folder, run_case.wall_limit, started) : StopRequests();
  context.ranks().barrier();
  watchdog.set_limit(run_case.hang_limit);
  const ExitStatus status = TimeLoop(context, *method, run_case, recorder, record, stop_requests, folder, log).run();
  if (is_root) log.line("To make its report:\n  " + report_command(folder));
  return status;
}

}  // namespace

ExitStatus run_case(const comm::Communicator& world, const RunRequest& request) {
  const Stopwatch started;
  return reporting_errors(world, [&] {
    const Case run_case = read_case_together(world, request);
    // Ranks start at their own pace, so a short limit holds only once they step.
    const double hang_limit = std::max(run_case.hang_limit, Case().hang_limit);
    const auto usable = [&](const std::vector<Range>& islands) {
      return run_case.problem->usable_part_of(method::Layout(islands)).islands();
    };
    return with_placement(world, request.hardware, usable, hang_limit,
                          [&](comm::RankPlacement& placement, comm::Watchdog& watchdog) {
                            return work(placement, run_case, request, started, watchdog);
                          });
  });
}

}  // namespace a2::run
