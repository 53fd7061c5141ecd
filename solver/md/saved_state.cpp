#include "solver/md/saved_state.hpp"

namespace a2 {

void save_extended(Tables& state, const std::string& prefix, const Extended& extended) {
  state[prefix + "box.low"] = as_list(extended.box.low);
  state[prefix + "box.length"] = as_list(extended.box.length);
  state[prefix + "chain_rates"] = as_list(extended.chain_rates);
  state[prefix + "strain_rates"] = as_list(extended.strain_rates);
}

Extended saved_extended(const Tables& state, const std::string& prefix, const std::array<bool, 3>& periodic) {
  const auto three = [&](const char* name) {
    const std::vector<double>& list = state.at(prefix + name);
    return Xyz{list.at(0), list.at(1), list.at(2)};
  };
  return {{three("box.low"), three("box.length"), periodic}, three("chain_rates"), three("strain_rates")};
}

void save_trail(Tables& state, const Trail& trail) {
  save_extended(state, "trail.", trail.extended);
  state["trail.begins_mid_step"] = {trail.begins_mid_step ? 1.0 : 0.0};
  state["trail.measured"].assign(trail.measured.begin(), trail.measured.end());
}

Trail saved_trail(const Tables& state, const std::array<bool, 3>& periodic) {
  const std::vector<double>& measured = state.at("trail.measured");
  return {saved_extended(state, "trail.", periodic),
          state.at("trail.begins_mid_step").at(0) != 0,
          {measured.begin(), measured.end()}};
}

}  // namespace a2
