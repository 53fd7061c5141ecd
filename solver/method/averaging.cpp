#include "solver/method/averaging.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

namespace a2 {

Averaging Averaging::read(CaseFile& file, Index default_every) {
  return {file.number("statistics.start", non_negative, 0),
          file.integer("statistics.every", {.least = 1}, default_every)};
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
