#include "io/state/summary.hpp"

#include "base/build.hpp"
#include "base/errors.hpp"
#include "io/files/setting_aside.hpp"
#include "io/state/run_record_json.hpp"

namespace a2::io {
namespace {

nlohmann::ordered_json outcome_as_json(const Summary& summary) {
  nlohmann::ordered_json json{{"status", summary.status},
                              {"steps", summary.steps},
                              {"time", summary.time},
                              {"method", summary.method},
                              {"size", static_cast<Index>(summary.size)},
                              {"ranks", summary.ranks},
                              {"nodes", summary.nodes},
                              {"device", summary.device},
                              {"transport", summary.transport},
                              {"seconds_per_step", summary.seconds_per_step},
                              {"wall_seconds", summary.wall_seconds},
                              {"phase_seconds", summary.phase_seconds},
                              {"results", nlohmann::ordered_json::object()},
                              {"version", version}};
  for (const auto& [name, value] : summary.results) json["results"][name] = value;
  if (!summary.gpu.empty()) json["gpu"] = summary.gpu;
  if (!summary.cut.empty()) json["cut"] = summary.cut;
  if (!summary.precision.empty()) json["precision"] = summary.precision;
  if (!summary.error.empty()) json["error"] = summary.error;
  if (summary.averaging_began) json["averaging_began"] = *summary.averaging_began;
  return json;
}

/// Keeps the timings of the earlier invocation, which took the steps, and all else that describes it.
void keep_timings(nlohmann::ordered_json& json, const nlohmann::ordered_json& earlier) {
  for (const char* field : {"/ranks", "/nodes", "/device", "/gpu", "/transport", "/cut", "/seconds_per_step",
                            "/wall_seconds", "/phase_seconds", "/results/list_builds"}) {
    const nlohmann::ordered_json::json_pointer place(field);
    if (earlier.contains(place)) json[place] = earlier[place];
  }
  for (const char* field : {"gpu", "cut"}) {
    if (!earlier.contains(field)) json.erase(field);
  }
}

}  // namespace

void write_summary(const Path& path, const Summary& summary) {
  nlohmann::ordered_json json = outcome_as_json(summary);
  if (summary_says_finished(path, summary.steps)) {
    if (!summary.error.empty()) return;
    keep_timings(json, nlohmann::ordered_json::parse(read_file(path)));
  }
  json["changes"] = summary.changes;
  json["warnings"] = summary.warnings;
  replace_file(path, json_file_text(json));
}

Summary read_summary(const Path& path) {
  constexpr std::size_t most_bytes = 1 << 26;
  Summary summary;
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(path, most_bytes));
    json.at("status").get_to(summary.status);
    json.at("steps").get_to(summary.steps);
    json.at("time").get_to(summary.time);
    json.at("method").get_to(summary.method);
    json.at("ranks").get_to(summary.ranks);
    json.at("nodes").get_to(summary.nodes);
    json.at("seconds_per_step").get_to(summary.seconds_per_step);
    summary.gpu = json.value("gpu", "");
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path.string() + " is not the summary of a run: " + error.what());
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  if (summary.nodes < 1 || summary.ranks < summary.nodes || summary.ranks > 1 << 20)
    throw InputError(path.string() + ": its ranks and nodes are not those of a run");
  return summary;
}

bool summary_says_finished(const Path& path, Index step) {
  if (!std::filesystem::is_regular_file(path)) return false;
  nlohmann::json json = nlohmann::json::parse(read_file(path), nullptr, false);
  return json.is_object() && json["status"] == "finished" && json["steps"] == step;
}

}  // namespace a2::io
