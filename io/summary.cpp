#include "io/summary.hpp"

#include <nlohmann/json.hpp>

#include "base/build.hpp"

namespace a2 {

void write_summary(const Path& path, const Summary& summary) {
  nlohmann::ordered_json json{{"status", summary.status},
                              {"steps", summary.steps},
                              {"time", summary.time},
                              {"ranks", summary.ranks},
                              {"device", summary.device},
                              {"transport", summary.transport},
                              {"seconds_per_step", summary.seconds_per_step},
                              {"wall_seconds", summary.wall_seconds},
                              {"phase_seconds", summary.phase_seconds},
                              {"results", nlohmann::ordered_json::object()},
                              {"version", version}};
  for (const auto& [name, value] : summary.results) json["results"][name] = value;
  if (!summary.error.empty()) json["error"] = summary.error;
  write_file(path, json.dump(2) + '\n');
}

bool summary_says_finished(const Path& path, Index step) {
  if (!std::filesystem::is_regular_file(path)) return false;
  nlohmann::json json = nlohmann::json::parse(read_file(path), nullptr, false);
  return json.is_object() && json["status"] == "finished" && json["steps"] == step;
}

}  // namespace a2
