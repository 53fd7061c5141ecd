#include "solver/md/protocol/stage_clock.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/errors.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/case/degrees_of_freedom.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {
namespace {

struct SavedEpoch {
  double step, time, dt;
};

Index saved_count(const io::Tables& state, const char* name) {
  return static_cast<Index>(record_in<double>(state.at(name)));
}

/// The temperature that sets the piston's mass at constant enthalpy: the last one that the case names before this
/// stage.
double temperature_for_piston(const MdCase& md, Index stage) {
  while (--stage >= 0) {
    const std::optional<Thermostat>& thermostat = md.stages[stage].thermostat;
    if (thermostat && thermostat->end_temperature > 0) return thermostat->end_temperature;
  }
  if (md.temperature > 0.0) return *md.temperature;
  return md.units.name == "lj" ? 1 : 300;
}

}  // namespace

SavedClock::SavedClock(const io::Tables& state)
    : step(saved_count(state, "step")),
      stage(saved_count(state, "stage")),
      time(record_in<double>(state.at("time"))),
      dt(record_in<SavedEpoch>(state.at("epoch")).dt) {}

double StageClock::time() const {
  const double time = epoch_.time + static_cast<double>(step_ - epoch_.step) * epoch_.dt;
  return std::abs(time - md_.end_time) < 1e-6 * epoch_.dt ? md_.end_time : time;
}

void StageClock::next_stage() {
  ++stage_;
  if (stage().dt != epoch_.dt) epoch_ = {step_, time(), stage().dt};
}

Index StageClock::first_step_of_stage() const { return first_step_of(stage_); }

Index StageClock::first_step_of(Index stage) const {
  return std::accumulate(md_.stages.begin(), md_.stages.begin() + stage, Index{0},
                         [](Index steps, const Stage& past) { return steps + past.steps; });
}

Ensemble StageClock::ensemble(Index step) const {
  Ensemble ensemble{};
  ensemble.dt = stage().dt;
  ensemble.seed = md_.seed;
  ensemble.boltzmann = md_.units.boltzmann;
  ensemble.degrees_of_freedom = degrees_of_freedom(md_, stage());
  ensemble.strain_rate = stage().driven_strain();
  ensemble.indenter_velocity = stage().indenter_velocity;
  if (const auto& thermostat = stage().thermostat) {
    ensemble.ramp = stage().ramp(*thermostat, first_step_of_stage());
    ensemble.thermostat_freedom = thermostat->acts_on_all()
                                      ? ensemble.degrees_of_freedom
                                      : degrees_of_freedom(md_, stage(), thermostat->group, thermostat->axes);
    ensemble.thermostat_axes = thermostat->axes;
    ensemble.has_chain = !stage().is_driven();
    (thermostat->is_langevin ? ensemble.langevin_damping : ensemble.nose_hoover_damping) = thermostat->damping;
  }
  if (const auto& barostat = stage().barostat) {
    ensemble.barostat_damping = barostat->damping;
    ensemble.cell = barostat->cell;
    ensemble.piston_has_friction = stage().thermostat.has_value();
    ensemble.tail_virial = md_.potential.tail_virial;
    if (!stage().thermostat) ensemble.ramp.from = ensemble.ramp.to = temperature_for_piston(md_, stage_);
  }
  return ensemble.after(step);
}

void StageClock::save(io::Tables& state) const {
  state["step"] = {static_cast<double>(step_)};
  state["time"] = {time()};
  state["stage"] = {static_cast<double>(stage_)};
  state["ramp_steps"] = {static_cast<double>(md_.stages.front().ramp_steps())};
  state["epoch"] = list_of(SavedEpoch{static_cast<double>(epoch_.step), epoch_.time, epoch_.dt});
}

StageClock::Epoch StageClock::saved_epoch(const io::Tables& state) {
  const auto saved = record_in<SavedEpoch>(state.at("epoch"));
  return {.step = static_cast<Index>(saved.step), .time = saved.time, .dt = saved.dt};
}

void StageClock::restore(const io::Tables& state) {
  const SavedClock saved(state);
  step_ = saved.step;
  stage_ = saved.stage;
  epoch_ = keeps_dt(state) ? saved_epoch(state) : Epoch{step_, saved.time, stage().dt};
}

bool StageClock::keeps_dt(const io::Tables& state) const {
  return saved_epoch(state).dt == md_.stages.at(saved_count(state, "stage")).dt;
}

/// Without stages a ramp lasts as long as the run, so a run of another length has had other temperatures all along.
void StageClock::refuse_other_ramp(const io::Tables& state) const {
  const Stage& first = md_.stages.front();
  const Index ramp_steps = saved_count(state, "ramp_steps");
  if (!first.ramps() || saved_count(state, "step") == 0 || ramp_steps == first.ramp_steps()) return;
  throw InputError(fmt::format(
      "this run began on a temperature ramp of {0} steps, and the case now asks for one of {1}. Use --fresh to start "
      "again on the new ramp, or set thermostat.ramp_steps = {0} to go on with the old",
      ramp_steps, first.ramp_steps()));
}

void StageClock::refuse_late_stage(const io::Tables& state) const {
  const SavedClock saved(state);
  const Index taken = saved.step - first_step_of(saved.stage);
  if (saved.stage + 1 == std::ssize(md_.stages) || taken <= md_.stages[saved.stage].steps) return;
  throw InputError(fmt::format(
      "this run has taken {} steps in stage {}, so for a stage to follow it, set that stage's steps to {} or more",
      taken, saved.stage + 1, taken));
}

}  // namespace a2::md
