#include "solver/md/dynamics/group_rules.hpp"

namespace a2::md {

std::vector<GroupRule> group_rules(const Stage& stage, Index first_step) {
  std::vector<GroupRule> rules;
  const auto add_friction = [&](const Thermostat& thermostat) {
    GroupRule& rule = rules.emplace_back();
    rule.group = thermostat.group;
    rule.has_friction = thermostat.axes;
    rule.kept = std::exp(-stage.dt / thermostat.damping);
    rule.ramp = stage.ramp(thermostat, first_step);
  };
  for (std::size_t n = 0; n < stage.actions.size(); ++n) {
    const GroupAction& action = stage.actions[n];
    if (action.thermostat) add_friction(*action.thermostat);
    if (action.moves())
      rules.push_back({bit_of_group(n), action.is_driven, action.velocity, action.force, action.tether, {}, 1, {}});
  }
  if (is_langevin(stage) && (!rules.empty() || !stage.thermostat->acts_on_all())) add_friction(*stage.thermostat);
  return rules;
}

}  // namespace a2::md
