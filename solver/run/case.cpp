#include "solver/run/case.hpp"

#include "solver/flow/flow_method.hpp"
#include "solver/md/md_problem.hpp"

namespace a2::run {
namespace {

void read_flow(io::CaseFile& file, Case& result) {
  result.schedule = read_schedule(file, "snapshot");
  result.schedule.final_snapshot = file.flag("output.final_snapshot", true);
  flow::FlowCase flow = flow::read_flow_case(file, result.schedule.end_time);
  flow::StatisticsCase statistics = flow::read_statistics_case(file, flow);
  result.problem = flow::make_flow_problem(std::move(flow), std::move(statistics));
}

/// Reads an MD case. Its stages give the run's length; without any, the run's length gives that of its one stage.
void read_md(io::CaseFile& file, Case& result) {
  md::MdCase md = md::read_md_case(file);
  std::optional<Index> staged_steps;
  if (file.has("stage")) {
    staged_steps = 0;
    for (const md::Stage& stage : md.stages) *staged_steps += stage.steps;
  }
  const Schedule& schedule = result.schedule = read_schedule(file, "trajectory", staged_steps);
  md.end_time = schedule.end_time;
  md.last_step = schedule.last_step;
  if (!staged_steps && file.is_sound()) {
    md.stages.front().steps = static_cast<Index>(
        std::min(static_cast<double>(schedule.last_step), std::ceil(md.end_time / md.stages.front().dt - 1e-6)));
  }
  result.problem = md::make_md_problem(std::move(md));
}

CheckpointPolicy read_checkpoint_policy(io::CaseFile& file) {
  const CheckpointPolicy usual;
  CheckpointPolicy policy{
      file.seconds_or_auto("checkpoint.every", *usual.seconds),
      file.seconds("checkpoint.mean_time_between_preemptions", usual.mean_seconds_between_preemptions),
      file.integer("checkpoint.keep", {.least = 1}, usual.keep),
      file.path("checkpoint.local_dir", usual.local_dir.string())};
  policy.names_local_dir = policy.local_dir != usual.local_dir;
  return policy;
}

}  // namespace

Case read_case(const Path& path, std::string_view text, const std::vector<std::string>& overrides) {
  io::CaseFile file(path, text, overrides);
  Case result;
  (md::is_md_case(file) ? read_md : read_flow)(file, result);
  if (const char* key = "time.wall_limit"; file.has(key)) result.wall_limit = file.seconds(key);
  result.hang_limit = file.seconds("time.hang_limit", result.hang_limit);
  result.checkpoints = read_checkpoint_policy(file);
  file.finish();
  result.settings = file.settings();
  result.parameters = file.parameters();
  for (const char* key : {"initial.from", "initial.file"}) {
    const std::string from = result.settings.value_of(key);
    if (from.empty()) continue;
    result.origin = Path(io::text_in_toml(from))
                        .lexically_proximate(std::filesystem::absolute(path).parent_path().lexically_normal());
  }
  return result;
}

}  // namespace a2::run
