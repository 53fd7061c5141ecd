#include "solver/md/case/stages.hpp"

#include <fmt/core.h>

#include <cmath>

namespace a2::md {
namespace {

Thermostat read_thermostat(io::CaseFile& file, const std::string& key, const Units& units, bool must_be_warm) {
  const bool is_langevin_type = file.choice(key + ".type", {"nose-hoover", "langevin"}, "nose-hoover") == "langevin";
  const io::Bounds bounds = is_langevin_type && !must_be_warm ? io::non_negative : io::positive;
  const double temperature = file.number(key + ".temperature", bounds);
  return {is_langevin_type, temperature, file.number(key + ".end_temperature", bounds, temperature),
          file.number(key + ".damping", io::positive, units.damping_time), std::nullopt};
}

Barostat read_barostat(io::CaseFile& file, const std::string& key, const Units& units,
                       const std::array<bool, 3>& periodic) {
  Barostat barostat{};
  const std::string pressure = key + ".pressure";
  const bool is_list = file.has_list(pressure);
  if (is_list) {
    barostat.pressure = file.numbers(pressure, io::any_number);
  } else {
    barostat.pressure.fill(file.number(pressure, io::any_number));
  }
  barostat.is_isotropic =
      file.choice(key + ".coupling", {"isotropic", "per-axis"}, is_list ? "per-axis" : "isotropic") == "isotropic";
  if (is_list && barostat.is_isotropic) file.complain(pressure, "must be one number for isotropic coupling");

  const std::string axes = file.choice(key + ".axes", {"xyz", "xy", "xz", "yz", "x", "y", "z"}, "xyz");
  for (int axis = 0; axis < 3; ++axis) {
    barostat.axes[axis] = axes.find("xyz"[axis]) != std::string::npos;
    if (barostat.axes[axis] && !periodic[axis]) {
      file.complain(key + ".axes", fmt::format("must leave out {}, which is not periodic", "xyz"[axis]));
    }
  }
  barostat.damping = file.number(key + ".damping", io::positive, 10 * units.damping_time);
  return barostat;
}

void read_couplings(io::CaseFile& file, const std::string& prefix, const Units& units,
                    const std::array<bool, 3>& periodic, Stage& stage) {
  const std::string thermostat = prefix + "thermostat";
  const std::string barostat = prefix + "barostat";
  if (file.has_section(barostat)) stage.barostat = read_barostat(file, barostat, units, periodic);
  if (file.has_section(thermostat))
    stage.thermostat = read_thermostat(file, thermostat, units, stage.barostat.has_value());
  if (stage.barostat && !stage.thermostat) file.complain(barostat, "needs a thermostat too");
}

/// Reads the ramp's length. Without stages it is the run's by default, and would change if the run were extended.
void read_ramp_steps(io::CaseFile& file, Stage& stage) {
  const char* key = "thermostat.ramp_steps";
  if (!stage.thermostat || !file.has(key)) return;
  stage.thermostat->ramp_steps = file.integer(key, {.least = 1, .most = 1e15});
  if (!stage.ramps()) file.complain(key, "needs a thermostat.end_temperature to ramp to");
}

}  // namespace

std::vector<Stage> read_stages(io::CaseFile& file, const Units& units, const std::array<bool, 3>& periodic) {
  const std::vector<std::string> entries = file.tables_in("stage");
  std::vector<Stage> stages(std::max<std::size_t>(entries.size(), 1));
  if (entries.empty()) {
    stages.front().minimises = file.has_section("minimise");
    read_couplings(file, "", units, periodic, stages.front());
    read_ramp_steps(file, stages.front());
    return stages;
  }
  for (const char* key : {"thermostat", "barostat"}) {
    if (file.has(key)) file.complain(key, "belongs in each [[stage]] that is to have one");
  }
  for (std::size_t n = 0; n < entries.size(); ++n) {
    Stage& stage = stages[n];
    stage.minimises = file.flag(entries[n] + ".minimise", false);
    stage.steps = file.integer(entries[n] + ".steps", {.least = 0, .most = 1e15},
                               stage.minimises ? std::optional<Index>(0) : std::nullopt);
    read_couplings(file, entries[n] + ".", units, periodic, stage);
  }
  std::size_t last_with_steps = stages.size() - 1;
  while (last_with_steps > 0 && stages[last_with_steps].steps == 0) --last_with_steps;
  for (std::size_t n = 0; n < entries.size(); ++n)
    stages[n].measures = file.flag(entries[n] + ".measure", n == last_with_steps);
  return stages;
}

}  // namespace a2::md
