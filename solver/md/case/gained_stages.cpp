#include "solver/md/case/gained_stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace a2::md {
namespace {

std::string stage_key(int stage, std::string_view name = "") { return fmt::format("stage[{}]{}", stage, name); }

int stages_in(const io::Settings& settings) {
  int count = 0;
  while (!settings.value_of(stage_key(count, ".steps")).empty()) ++count;
  return count;
}

/// Whether any thermostat under this prefix has a ramp, whose length is its stage's.
bool has_ramp(const io::Settings& settings, const std::string& prefix) {
  constexpr std::string_view end = "end_temperature";
  return std::ranges::any_of(settings.all(), [&](const io::Settings::Setting& setting) {
    const auto& [key, value] = setting;
    return key.starts_with(prefix) && key.ends_with(end) &&
           settings.value_of(key.substr(0, key.size() - end.size()) + "temperature") != value;
  });
}

/// Whether a key has only moved into the first stage, from a case that had no stages.
bool has_moved_into_stage(const io::Settings& stored, const io::Settings& now, const std::string& key) {
  const std::string first = stage_key(0, ".");
  const std::string name = key.starts_with(first) ? key.substr(first.size()) : key;
  if (key == first + "minimise") return (now.value_of(key) == "true") != stored.value_of("minimise.tolerance").empty();
  if (key == first + "dt") return now.value_of(key) == stored.value_of("time.dt");
  const bool moves = std::ranges::any_of(std::array{"thermostat", "barostat", "deform"},
                                         [&](const char* section) { return io::is_within(name, section); });
  return moves && stored.value_of(name) == now.value_of(first + name);
}

}  // namespace

bool comes_with_gained_stage(const io::Settings& stored, const io::Settings& now, const std::string& key) {
  const int listed = stages_in(stored);
  const int had = std::max(listed, 1);
  const int has = stages_in(now);
  if (has <= had) return false;
  for (int stage = had; stage < has; ++stage) {
    if (io::is_within(key, stage_key(stage))) return true;
  }
  // The stage that was last may stop measuring, as it does by default, and may be given the steps that it has taken.
  for (int stage = 0; stage < had; ++stage) {
    if (key == stage_key(stage, ".measure")) return listed == 0 || now.value_of(key) == "false";
  }
  if (key == stage_key(had - 1, ".steps"))
    return listed == 0 || (!has_ramp(stored, stage_key(had - 1)) && !has_ramp(stored, "group."));
  if (io::is_within(key, "minimise")) return stored.value_of("minimise.tolerance").empty();
  return listed == 0 && has_moved_into_stage(stored, now, key);
}

}  // namespace a2::md
