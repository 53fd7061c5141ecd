#include "solver/md/output/saved_state.hpp"

#include <fmt/format.h>

namespace a2::md {
namespace {

struct SavedFireStep {
  double velocity_weight, force_weight, speed_limit, dt;
};

/// The part of an `ExtendedState` that a checkpoint lacks if only a barostat has ever scaled its box.
struct SavedLoading {
  Xyz tilt, piston_shear_rates;
  UpperTriangular driven_rates, deformation, unstrained;
  Xyz indenter;
};

struct SavedBricks {
  Xyz counts;
  double imbalance, attained, is_compact, has_come_apart;
};

struct SavedEwald {
  double splitting, order, error, changes, densification;
};

struct SavedMinimum {
  double iterations, rms_force;
};

/// The records of a table that a checkpoint leaves out if it has none.
template <class Record>
std::vector<Record> records_or_none(const io::Tables& state, const std::string& name) {
  return state.contains(name) ? records_in<Record>(state.at(name)) : std::vector<Record>();
}

}  // namespace

void save_extended(io::Tables& state, const std::string& prefix, const ExtendedState& extended) {
  state[prefix + "box.low"] = list_of(extended.box.low_corner());
  state[prefix + "box.length"] = list_of(extended.box.lengths());
  state[prefix + "chain_rates"] = list_of(extended.chain_rates);
  state[prefix + "strain_rates"] = list_of(extended.piston_rates.diagonal);
  state[prefix + "loading"] =
      list_of(SavedLoading{extended.box.tilt(), extended.piston_rates.shear, extended.driven_rates,
                           extended.deformation, extended.unstrained, extended.indenter});
}

ExtendedState saved_extended(const io::Tables& state, const std::string& prefix, const Box& first_box) {
  const auto vector = [&](const char* name) { return record_in<Xyz>(state.at(prefix + name)); };
  const Xyz lengths = vector("box.length");
  const auto loading =
      state.contains(prefix + "loading")
          ? record_in<SavedLoading>(state.at(prefix + "loading"))
          : SavedLoading{{}, {}, {}, UpperTriangular{lengths, {}} / first_box.edges(), UpperTriangular::identity(), {}};
  return {.box = {vector("box.low"), lengths, first_box.periodic(), loading.tilt},
          .chain_rates = record_in<decltype(ExtendedState::chain_rates)>(state.at(prefix + "chain_rates")),
          .piston_rates = {vector("strain_rates"), loading.piston_shear_rates},
          .driven_rates = loading.driven_rates,
          .deformation = loading.deformation,
          .unstrained = loading.unstrained,
          .indenter = loading.indenter};
}

/// The replay log's tables are stored under the name "trail".
void save_replay_log(io::Tables& state, const ReplayLog& replay_log) {
  save_extended(state, "trail.", replay_log.extended);
  state["trail.begins_mid_step"] = {replay_log.start == StepPoint::after_drift ? 1.0 : 0.0};
  std::vector<double>& measured = state["trail.measured"];
  for (const Thermo thermo : replay_log.steps) measured.push_back(thermo == Thermo::summed ? 1 : 0);
  std::vector<SavedFireStep> fire_steps;
  fire_steps.reserve(replay_log.fire_steps.size());
  for (const FireStep& step : replay_log.fire_steps)
    fire_steps.push_back({step.velocity_weight, step.force_weight, step.speed_limit, step.dt});
  if (!fire_steps.empty()) state["trail.descent"] = list_of(fire_steps);
  for (const FireStep& step : replay_log.fire_steps)
    std::ranges::copy(as_doubles(step.stretch), std::back_inserter(state["trail.stretches"]));
}

ReplayLog saved_replay_log(const io::Tables& state, const Box& first_box) {
  ReplayLog replay_log;
  replay_log.extended = saved_extended(state, "trail.", first_box);
  if (record_in<double>(state.at("trail.begins_mid_step")) != 0) replay_log.start = StepPoint::after_drift;
  for (const double measured : state.at("trail.measured"))
    replay_log.steps.push_back(measured != 0 ? Thermo::summed : Thermo::skipped);
  for (const SavedFireStep& step : records_or_none<SavedFireStep>(state, "trail.descent")) {
    replay_log.fire_steps.push_back({.velocity_weight = step.velocity_weight,
                                     .force_weight = step.force_weight,
                                     .speed_limit = step.speed_limit,
                                     .dt = step.dt});
  }
  for (std::size_t n = 0; const UpperTriangular& stretch : records_or_none<UpperTriangular>(state, "trail.stretches"))
    replay_log.fire_steps.at(n++).stretch = stretch;
  return replay_log;
}

void save_decomposition(io::Tables& state, const Decomposition& decomposition) {
  const auto& [layout, balance, is_compact] = decomposition;
  SavedBricks saved{
      {}, balance.imbalance, balance.attained, is_compact ? 1.0 : 0.0, balance.has_come_apart ? 1.0 : 0.0};
  std::ranges::copy(layout.counts, saved.counts.begin());
  state["bricks"] = list_of(saved);
  if (!layout.cuts.empty()) state["bricks.cuts"] = layout.cuts;
}

std::optional<Decomposition> saved_decomposition(const io::Tables& state) {
  if (!state.contains("bricks")) return std::nullopt;
  const auto saved = record_in<SavedBricks>(state.at("bricks"));
  BrickLayout layout{{}, records_or_none<double>(state, "bricks.cuts")};
  for (int axis = 0; axis < 3; ++axis) layout.counts[axis] = static_cast<int>(saved.counts[axis]);
  if (!layout.is_valid()) return std::nullopt;
  return Decomposition{layout, {saved.imbalance, saved.attained, saved.has_come_apart != 0}, saved.is_compact != 0};
}

void save_ewald_choice(io::Tables& state, const EwaldChoice& choice) {
  const Ewald& ewald = choice.ewald;
  state["ewald"] = list_of(SavedEwald{.splitting = ewald.splitting,
                                      .order = static_cast<double>(ewald.order),
                                      .error = ewald.error,
                                      .changes = static_cast<double>(choice.changes),
                                      .densification = choice.densification});
  state["ewald.points"].assign(ewald.points.begin(), ewald.points.end());
  state["ewald.length"] = list_of(choice.length);
  if (ewald.span != Ewald().span) state["ewald.span"] = list_of(ewald.span);
}

std::optional<EwaldChoice> saved_ewald_choice(const io::Tables& state) {
  if (!state.contains("ewald")) return std::nullopt;
  const auto saved = record_in<SavedEwald>(state.at("ewald"));
  Ewald ewald{.splitting = saved.splitting, .points = {}, .order = static_cast<int>(saved.order), .error = saved.error};
  for (int axis = 0; axis < 3; ++axis) ewald.points[axis] = static_cast<int>(state.at("ewald.points").at(axis));
  if (state.contains("ewald.span")) ewald.span = record_in<Xyz>(state.at("ewald.span"));
  return EwaldChoice{.ewald = ewald,
                     .length = record_in<Xyz>(state.at("ewald.length")),
                     .changes = static_cast<Index>(saved.changes),
                     .densification = saved.densification};
}

void save_minima(io::Tables& state, const std::map<Index, Minimum>& minima) {
  std::vector<SavedMinimum> saved;
  saved.reserve(minima.size());
  for (const auto& [stage, minimum] : minima)
    saved.push_back({static_cast<double>(minimum.iterations), minimum.rms_force});
  if (!saved.empty()) state["minimum"] = list_of(saved);
  for (const auto& [stage, minimum] : minima) {
    if (minimum.state) state[fmt::format("minimum.{}", stage + 1)] = list_of(*minimum.state);
  }
}

/// The minima are matched to their stages from the latest backwards, since a checkpoint may have only that one.
std::map<Index, Minimum> saved_minima(const io::Tables& state, const std::vector<Stage>& stages, Index ended) {
  std::vector<SavedMinimum> saved = records_or_none<SavedMinimum>(state, "minimum");
  std::map<Index, Minimum> minima;
  for (Index stage = ended - 1; stage >= 0 && !saved.empty(); --stage) {
    if (!stages[stage].minimises) continue;
    minima[stage] = {static_cast<Index>(saved.back().iterations), saved.back().rms_force};
    for (const MinimisedState& found : records_or_none<MinimisedState>(state, fmt::format("minimum.{}", stage + 1)))
      minima[stage].state = found;
    saved.pop_back();
  }
  return minima;
}

}  // namespace a2::md
