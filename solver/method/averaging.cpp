#include "solver/method/averaging.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

namespace a2 {

Averaging Averaging::read(CaseFile& file, Index default_every, const std::vector<std::string>& results) {
  Averaging averaging{file.number("statistics.start", non_negative, 0),
                      file.integer("statistics.every", {.least = 1}, default_every), std::nullopt};
  const bool has_result = file.has("statistics.until");
  if (file.has("statistics.precision") || has_result) {
    averaging.goal = {file.choice("statistics.until", results),
                      file.number("statistics.precision", {.least = 0, .most = 1, .excludes_least = true})};
  }
  return averaging;
}

void Averaging::save(Tables& state) const {
  state["statistics.start"] = {start};
  state["statistics.every"] = {static_cast<double>(every)};
}

bool Averaging::continues(const Tables& state, double now) const {
  if (!state.contains("statistics.start") || start > now) return false;
  const double used_start = state.at("statistics.start").at(0);
  const auto used_every = static_cast<Index>(state.at("statistics.every").at(0));
  if (used_start == start && used_every == every) return true;
  throw InputError(fmt::format(
      "this run's averages began with statistics.start = {} and statistics.every = {}. Keep those, or begin new "
      "averages with a statistics.start after {}",
      used_start, used_every, now));
}

}  // namespace a2
