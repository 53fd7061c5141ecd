#include "io/state/checkpoint.hpp"

#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"

namespace a2::io {
namespace {

using Json = nlohmann::ordered_json;

const char* type_name(Precision precision) {
  if (precision == Precision::single) return "float32";
  return precision == Precision::full ? "float64" : "int64";
}

Precision precision_named(const std::string& type) {
  if (type == "float32") return Precision::single;
  return type == "float64" ? Precision::full : Precision::integer;
}

Json to_json(const Shard& shard) {
  Json json{{"file", shard.file}, {"bytes", shard.bytes}, {"xxh3", shard.checksum}, {"boxes", Json::object()}};
  for (const auto& [name, box] : shard.boxes) {
    for (int axis = 0; axis < box.axes(); ++axis) json["boxes"][name].push_back({box[axis].begin, box[axis].end});
  }
  return json;
}

Json to_json(const Manifest& manifest) {
  Json json{{"step", manifest.step}, {"time", manifest.time}};
  if (manifest.iteration) json["iteration"] = *manifest.iteration;
  for (const auto& [name, array] : manifest.arrays) {
    json["arrays"][name] = {
        {"shape", array.shape}, {"type", type_name(array.precision)}, {"exported", array.is_exported}};
  }
  for (const Shard& shard : manifest.shards) json["shards"].push_back(to_json(shard));
  json["case"] = Json::object_t(manifest.settings.all().begin(), manifest.settings.all().end());
  json["state"] = manifest.state;
  json["coordinates"] = manifest.coordinates;
  return json;
}

/// Parses a manifest, and notes the order of the case's keys on the side: an `ordered_json` takes quadratic time.
nlohmann::json parse_manifest(const std::string& text, std::vector<std::string>& case_keys) {
  constexpr int depth_of_case = 2;
  bool is_in_case = false;
  return nlohmann::json::parse(text, [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& key) {
    if (event != nlohmann::json::parse_event_t::key) return true;
    if (depth <= depth_of_case) is_in_case = key == "case";
    if (depth > depth_of_case && is_in_case) case_keys.push_back(key);
    return true;
  });
}

Range range_in(const nlohmann::json& pair) { return {pair.at(0), pair.at(1)}; }

void read_boxes(const nlohmann::json& shards, Manifest& manifest) {
  for (std::size_t n = 0; n < shards.size(); ++n) {
    for (const auto& array : shards[n].at("boxes").items()) {
      Box& box = manifest.shards[n].boxes[array.key()];
      for (const nlohmann::json& pair : array.value()) box = box.with_last(range_in(pair));
    }
  }
}

/// Format 1 lists one range of rows for each shard. It holds for the arrays with a row for each plane or atom.
void read_rows_of_format_1(const nlohmann::json& shards, Manifest& manifest) {
  const Index all_rows = range_in(shards.back().at("rows")).end;
  for (auto& [name, array] : manifest.arrays) {
    array.has_unlisted_rows = array.shape.front() != all_rows;
    for (std::size_t n = 0; n < shards.size() && !array.has_unlisted_rows; ++n)
      manifest.shards[n].boxes[name] = Box::of_rows(array.shape, range_in(shards[n].at("rows")));
  }
}

Manifest manifest_in(const nlohmann::json& json, int format, const std::vector<std::string>& case_keys) {
  Manifest manifest;
  json.at("step").get_to(manifest.step);
  json.at("time").get_to(manifest.time);
  if (json.contains("iteration")) manifest.iteration = json.at("iteration").get<Index>();
  for (const auto& array : json.at("arrays").items()) {
    manifest.arrays[array.key()] = {array.value().at("shape"), precision_named(array.value().at("type")),
                                    array.value().at("exported")};
  }
  for (const nlohmann::json& shard : json.at("shards"))
    manifest.shards.push_back({shard.at("file"), {}, shard.at("bytes"), shard.at("xxh3")});
  if (format == 1) {
    read_rows_of_format_1(json.at("shards"), manifest);
  } else {
    read_boxes(json.at("shards"), manifest);
  }
  for (const std::string& key : case_keys) manifest.settings.set(key, json.at("case").at(key));
  json.at("state").get_to(manifest.state);
  json.at("coordinates").get_to(manifest.coordinates);
  return manifest;
}

/// Reports a missing file as damage. One that cannot be read may be intact, so it is no reason to fall back.
[[noreturn]] void refuse_unreadable(const std::system_error& error) {
  if (error.code() == std::errc::no_such_file_or_directory) throw DamagedCheckpoint(error.what());
  throw InputError(error.what());
}

/// Where a manifest's checksum begins. It covers the file's own bytes, so how numbers are printed does not matter.
constexpr std::string_view body_marker = "\"checkpoint\":";

constexpr const char* none_yet_note = "no-checkpoint-yet";

std::string folder_name(CheckpointId id) {
  return step_name(id.step) + (id.iteration == CheckpointId::whole_step ? "" : fmt::format(".{:09}", id.iteration));
}

std::optional<CheckpointId> id_in_name(const Path& name) {
  const std::optional<Index> step = step_in_name(name.stem());
  if (!step) return std::nullopt;
  CheckpointId id(*step);
  if (const std::string end = name.extension(); !end.empty())
    std::from_chars(end.data() + 1, end.data() + end.size(), id.iteration);
  return name == folder_name(id) ? std::optional(id) : std::nullopt;
}

}  // namespace

std::string step_name(Index step) { return fmt::format("step_{:09}", step); }

std::optional<Index> step_in_name(const std::string& name) {
  Index step = 0;
  std::from_chars(name.data() + name.find('_') + 1, name.data() + name.size(), step);
  return name == step_name(step) ? std::optional(step) : std::nullopt;
}

std::string CheckpointId::describe() const {
  return iteration == whole_step ? fmt::format("step {}", step) : fmt::format("step {}, iteration {}", step, iteration);
}

Checkpoint::Checkpoint(const Path& run_folder, CheckpointId id)
    : id_(id), folder_(run_folder / "checkpoints" / folder_name(id)) {}

std::vector<Checkpoint> Checkpoint::all_in(const Path& run_folder) {
  std::vector<Checkpoint> checkpoints;
  if (!std::filesystem::is_directory(run_folder / "checkpoints")) return checkpoints;
  for (const auto& entry : std::filesystem::directory_iterator(run_folder / "checkpoints")) {
    if (const auto id = id_in_name(entry.path().filename())) checkpoints.emplace_back(run_folder, *id);
  }
  std::ranges::sort(checkpoints, std::greater(), &Checkpoint::id);
  return checkpoints;
}

std::vector<Checkpoint> Checkpoint::committed_in(const Path& run_folder) {
  std::vector<Checkpoint> checkpoints = all_in(run_folder);
  std::erase_if(checkpoints, [](const Checkpoint& one) { return !std::filesystem::exists(one.manifest_path()); });
  if (checkpoints.empty()) throw InputError(fmt::format("{} holds no checkpoint", run_folder.string()));
  return checkpoints;
}

Checkpoint Checkpoint::newest_sound(const Path& run_folder, const std::function<void(const std::string&)>& on_damage) {
  for (const Checkpoint& checkpoint : committed_in(run_folder)) {
    try {
      checkpoint.verify_all();
      return checkpoint;
    } catch (const DamagedCheckpoint& damage) {
      on_damage(fmt::format("the checkpoint of {} is damaged: {}", checkpoint.id().describe(), damage.what()));
    }
  }
  throw InputError(fmt::format("no checkpoint in {} is sound", run_folder.string()));
}

std::string Checkpoint::shard_name(int rank) { return fmt::format("shard_{:04}.h5", rank); }

void Checkpoint::commit(const Manifest& manifest) const {
  const std::string body = fmt::format("{} {}}}\n", body_marker, to_json(manifest).dump(1));
  write_file(manifest_path(), fmt::format("{{\"format_version\": {}, \"xxh3\": \"{}\",\n{}", Manifest::format_version,
                                          checksum_of_text(body), body));
  make_durable(manifest_path());
  make_durable(folder_);
  make_durable(folder_.parent_path());
  const Path run_folder = folder_.parent_path().parent_path();
  std::filesystem::remove(run_folder / none_yet_note);
  make_durable(run_folder);
}

void Checkpoint::note_none_yet(const Path& run_folder) {
  write_file(run_folder / none_yet_note, "");
  make_durable(run_folder);
}

bool Checkpoint::any_was_committed(const Path& run_folder) {
  const auto has = [&](const char* name) { return std::filesystem::exists(run_folder / name); };
  return (has("history.csv") || !all_in(run_folder).empty()) && !has(none_yet_note);
}

void Checkpoint::remove() const {
  std::filesystem::remove(manifest_path());
  std::filesystem::remove_all(folder_);
}

Manifest Checkpoint::read_manifest() const {
  try {
    const std::string text = read_file(manifest_path());
    std::vector<std::string> case_keys;
    const nlohmann::json json = parse_manifest(text, case_keys);
    const int format = json.at("format_version");
    if (format > Manifest::format_version) {
      throw InputError(fmt::format("{} is in checkpoint format {}, and this a2solve reads up to {}: use a newer one",
                                   folder_.string(), format, Manifest::format_version));
    }
    if (json.at("xxh3") != checksum_of_text(text.substr(std::min(text.find(body_marker), text.size())))) {
      throw DamagedCheckpoint(manifest_path().string() + " does not match its checksum");
    }
    return manifest_in(json.at("checkpoint"), format, case_keys);
  } catch (const Json::exception& error) {
    throw DamagedCheckpoint(fmt::format("{} is incomplete: {}", manifest_path().string(), error.what()));
  } catch (const std::system_error& error) {
    refuse_unreadable(error);
  }
}

void Checkpoint::verify(const Shard& shard) const {
  const Path path = folder_ / shard.file;
  try {
    const std::string checksum = checksum_of_file(path);
    if (const auto bytes = static_cast<Index>(std::filesystem::file_size(path)); bytes != shard.bytes) {
      throw DamagedCheckpoint(fmt::format("{} has {} bytes instead of {}", path.string(), bytes, shard.bytes));
    }
    if (checksum != shard.checksum) throw DamagedCheckpoint(path.string() + " does not match its checksum");
  } catch (const std::system_error& error) {
    refuse_unreadable(error);
  }
}

Manifest Checkpoint::verify_all() const {
  Manifest manifest = read_manifest();
  for (const Shard& shard : manifest.shards) verify(shard);
  return manifest;
}

Shard write_checked_shard(const Path& path, int rank, const std::vector<DistributedArray>& arrays) {
  write_shard(path, arrays);
  Shard shard{
      Checkpoint::shard_name(rank), {}, static_cast<Index>(std::filesystem::file_size(path)), checksum_of_file(path)};
  for (const DistributedArray& array : arrays) {
    if (!array.box.empty()) shard.boxes[array.name] = array.box;
  }
  return shard;
}

}  // namespace a2::io
