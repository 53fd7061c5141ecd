#include "solver/run/case.hpp"

#include "solver/flow/flow_method.hpp"

namespace a2 {

Case read_case(const Path& path, std::string_view text, const std::vector<std::string>& overrides) {
  CaseFile file(path, text, overrides);
  const Schedule schedule = read_schedule(file);
  CheckpointPolicy checkpoints;
  checkpoints.keep = file.integer("checkpoint.keep", {.least = 1}, checkpoints.keep);
  checkpoints.local_dir = file.path("checkpoint.local_dir", checkpoints.local_dir);
  checkpoints.names_local_dir = checkpoints.local_dir != CheckpointPolicy().local_dir;
  FlowCase flow = read_flow_case(file, schedule.end_time);
  file.finish();
  return {make_flow_problem(std::move(flow)), schedule, checkpoints, file.settings()};
}

bool may_change_on_resume(std::string_view key) {
  constexpr std::array sections{"time", "statistics", "output", "checkpoint"};
  return std::ranges::any_of(sections, [&](const char* section) { return is_within(key, section); });
}

}  // namespace a2
