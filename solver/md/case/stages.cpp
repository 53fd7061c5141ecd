#include "solver/md/case/stages.hpp"

#include <fmt/format.h>

namespace a2::md {
namespace {

Thermostat read_target(io::CaseFile& file, const std::string& section, const Units& units, bool is_langevin_type,
                       bool must_be_warm) {
  const io::Bounds bounds = is_langevin_type && !must_be_warm ? io::non_negative : io::positive;
  const double temperature = file.number(section + ".temperature", bounds);
  return {is_langevin_type,
          temperature,
          file.number(section + ".end_temperature", bounds, temperature),
          file.number(section + ".damping", io::positive, units.damping_time),
          all_atoms,
          read_axes(file, section + ".axes"),
          std::nullopt};
}

Thermostat read_thermostat(io::CaseFile& file, const std::string& section, const StageContext& context,
                           bool must_be_warm) {
  const bool is_langevin_type =
      file.choice(section + ".type", {"nose-hoover", "langevin"}, "nose-hoover") == "langevin";
  Thermostat thermostat = read_target(file, section, context.units, is_langevin_type, must_be_warm);
  thermostat.group = context.groups.read_name(file, section + ".group");
  return thermostat;
}

/// Reads the ramp's length. Without stages it is the run's by default, and would change if the run were extended.
void read_ramp_steps(io::CaseFile& file, Stage& stage) {
  const char* key = "thermostat.ramp_steps";
  if (!stage.thermostat || !file.has(key)) return;
  stage.thermostat->ramp_steps = file.integer(key, {.least = 1, .most = 1e15});
  if (!stage.ramps()) file.complain(key, "needs a thermostat.end_temperature to ramp to");
}

/// Reads how a group is frozen, moved, pushed or tethered. `axes` are those of the first of these that it has.
void read_motion(io::CaseFile& file, const std::string& section, GroupAction& action) {
  const auto key = [&](const char* name) { return section + "." + name; };
  const bool is_frozen = file.has(key("frozen")) && file.flag(key("frozen"), false);
  const bool has_velocity = file.has(key("velocity"));
  const bool has_tether = file.has(key("tether"));
  const Axes axes = read_axes(file, key("axes"));
  if (is_frozen && has_velocity) file.complain(key("velocity"), "cannot be given to a frozen group");
  if (file.has(key("axes")) && !is_frozen && !has_velocity && !has_tether)
    file.complain(key("axes"), "would have no effect without frozen, velocity or tether");

  if (is_frozen || has_velocity) action.is_driven = axes;
  if (has_velocity) action.velocity = file.numbers(key("velocity"), io::any_number);
  if (file.has(key("force"))) action.force = file.numbers(key("force"), io::any_number);
  const double tether = has_tether ? file.number(key("tether"), io::non_negative) : 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_driven = action.is_driven[axis];
    action.tether[axis] = (action.drives() ? !is_driven : axes[axis]) ? tether : 0;
    if (!is_driven && action.velocity[axis] != 0)
      file.complain(key("velocity"), fmt::format("must be 0 along {}, which the group's axes leave out", "xyz"[axis]));
    if (is_driven && action.force[axis] != 0) {
      file.complain(key("force"),
                    fmt::format("would have no effect along {}, where the group's motion is given", "xyz"[axis]));
    }
  }
  if (tether > 0 && action.tether == Xyz{})
    file.complain(key("tether"), "would have no effect, since the group's motion is given");
}

GroupAction read_action(io::CaseFile& file, const std::string& section, const Units& units, GroupBits group) {
  GroupAction action;
  read_motion(file, section, action);
  if (const std::string thermostat = section + ".thermostat"; file.has_section(thermostat)) {
    if (file.has(thermostat + ".type")) file.choice(thermostat + ".type", {"langevin"});
    action.thermostat = read_target(file, thermostat, units, /*is_langevin_type=*/true, /*must_be_warm=*/false);
    action.thermostat->group = group;
  }
  return action;
}

/// Reads what holds in every stage that does not say otherwise.
Stage read_usual_stage(io::CaseFile& file, const StageContext& context) {
  Stage stage;
  for (std::size_t n = 0; n < context.groups.size(); ++n)
    stage.actions.push_back(read_action(file, "group." + context.groups.name(n), context.units, bit_of_group(n)));
  if (const char* key = "indenter.velocity"; context.has_indenter && file.has(key))
    stage.indenter_velocity = file.numbers(key, io::any_number);
  return stage;
}

/// Reads what a stage does to the groups and the indenter in place of the usual.
void read_exceptions(io::CaseFile& file, const std::string& entry, const StageContext& context, Stage& stage) {
  for (const std::string& name : file.names_in(entry + ".group")) {
    const std::string section = fmt::format("{}.group.{}", entry, name);
    const std::optional<std::size_t> n = context.groups.find(name);
    const GroupAction action = read_action(file, section, context.units, bit_of_group(n.value_or(0)));
    if (!n) {
      file.complain(section, fmt::format("there is no [group.{}]", name));
      continue;
    }
    stage.actions[*n] = action;
    const std::string key = section + ".frozen";
    if (!action.drives()) file.flag(key, false);  // So that the case as run shows a group that is set free.
  }
  if (const std::string key = entry + ".indenter.velocity"; file.has(key)) {
    stage.indenter_velocity = file.numbers(key, io::any_number);
    if (!context.has_indenter) file.complain(key, "needs an [indenter]");
  }
}

void read_couplings(io::CaseFile& file, const std::string& prefix, const StageContext& context, Stage& stage) {
  if (file.has_section(prefix + "deform")) read_deformation(file, prefix + "deform", context, stage);
  if (file.has_section(prefix + "barostat")) stage.barostat = read_barostat(file, prefix + "barostat", context, stage);
  if (file.has_section(prefix + "thermostat"))
    stage.thermostat = read_thermostat(file, prefix + "thermostat", context, stage.barostat.has_value());
}

Stage read_listed_stage(io::CaseFile& file, const std::string& entry, const StageContext& context, Stage stage) {
  const std::string minimise = entry + ".minimise";
  const bool has_own_minimisation = file.has_table(minimise);
  stage.minimises = has_own_minimisation || file.flag(minimise, false);
  const bool may_lack_steps = stage.minimises || file.has_section(entry + ".deform.strain");
  stage.steps = file.integer(entry + ".steps", {.least = 0, .most = 1e15},
                             may_lack_steps ? std::optional<Index>(0) : std::nullopt);
  stage.dt = file.number(file.has(entry + ".dt") ? entry + ".dt" : "time.dt", io::positive);
  read_couplings(file, entry + ".", context, stage);
  read_exceptions(file, entry, context, stage);
  if (has_own_minimisation && !file.has(minimise + ".cell"))
    file.complain(minimise, "must be true, false, or a table with a cell");
  if (stage.minimises)
    stage.relaxation = read_relaxation(file, has_own_minimisation ? minimise : "minimise", context, stage);
  return stage;
}

GroupBits groups_that(const std::vector<GroupAction>& actions,
                      const std::function<bool(const GroupAction&)>& are_meant) {
  GroupBits groups = 0;
  for (std::size_t n = 0; n < actions.size(); ++n) groups |= are_meant(actions[n]) ? bit_of_group(n) : 0;
  return groups;
}

}  // namespace

GivenStrain Stage::driven_strain() const {
  GivenStrain driven = strain_rate;
  for (int c = 3; c < 6; ++c) driven.is_given[c] |= barostat && strain.is_given[c];
  return driven;
}

std::vector<Thermostat> Stage::thermostats() const {
  std::vector<Thermostat> all;
  if (thermostat) all.push_back(*thermostat);
  for (const GroupAction& action : actions) {
    if (action.thermostat) all.push_back(*action.thermostat);
  }
  return all;
}

GroupBits Stage::tethered_groups() const {
  return groups_that(actions, [](const GroupAction& action) { return action.tether != Xyz{}; });
}

GroupBits Stage::held_groups() const { return tethered_groups() | groups_that(actions, &GroupAction::drives); }

bool Stage::is_driven() const {
  const auto works = [](const GroupAction& action) { return action.velocity != Xyz{} || action.force != Xyz{}; };
  return strain_rate.any() || indenter_velocity != Xyz{} || std::ranges::any_of(actions, works) ||
         thermostats().size() > 1;
}

Axes read_axes(io::CaseFile& file, const std::string& key) {
  if (!file.has(key)) return all_axes;
  const std::string letters = file.choice(key, {"xyz", "xy", "xz", "yz", "x", "y", "z"});
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  return {has('x'), has('y'), has('z')};
}

std::vector<Stage> read_stages(io::CaseFile& file, const StageContext& context) {
  const std::vector<std::string> entries = file.tables_in("stage");
  Stage usual = read_usual_stage(file, context);
  if (entries.empty()) {
    usual.dt = file.number("time.dt", io::positive);
    usual.minimises = file.has_section("minimise");
    read_couplings(file, "", context, usual);
    read_ramp_steps(file, usual);
    if (usual.minimises) usual.relaxation = read_relaxation(file, "minimise", context, usual);
    return {usual};
  }

  for (const char* key : {"thermostat", "barostat", "deform"}) {
    if (file.has(key)) file.complain(key, "belongs in each [[stage]] that is to have one");
  }
  const auto has_own_dt = [&](const std::string& entry) { return file.has(entry + ".dt"); };
  if (std::ranges::all_of(entries, has_own_dt) && file.has("time.dt"))
    file.complain("time.dt", "would have no effect, since every stage has its own dt");

  std::vector<Stage> stages;
  stages.reserve(entries.size());
  for (const std::string& entry : entries) stages.push_back(read_listed_stage(file, entry, context, usual));
  std::size_t last_with_steps = stages.size() - 1;  // Or the last of all, if none has steps.
  for (std::size_t n = 0; n < stages.size(); ++n) last_with_steps = stages[n].steps > 0 ? n : last_with_steps;
  for (std::size_t n = 0; n < entries.size(); ++n)
    stages[n].measures = file.flag(entries[n] + ".measure", n == last_with_steps || stages[n].strain_rate.any());
  return stages;
}

}  // namespace a2::md
