#include "solver/md/protocol/stage_clock.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/errors.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {
namespace {

struct SavedEpoch {
  double step, time, dt;
};

Index saved_count(const io::Tables& state, const char* name) {
  return static_cast<Index>(record_in<double>(state.at(name)));
}

}  // namespace

SavedClock::SavedClock(const io::Tables& state)
    : step(saved_count(state, "step")),
      stage(saved_count(state, "stage")),
      time(record_in<double>(state.at("time"))),
      dt(record_in<SavedEpoch>(state.at("epoch")).dt) {}

double StageClock::time() const {
  const double time = epoch_.time + static_cast<double>(step_ - epoch_.step) * epoch_.dt;
  return std::abs(time - md_.end_time) < 1e-6 * md_.dt ? md_.end_time : time;
}

Index StageClock::first_step_of_stage() const {
  return std::accumulate(md_.stages.begin(), md_.stages.begin() + stage_, Index{0},
                         [](Index steps, const Stage& past) { return steps + past.steps; });
}

Ensemble StageClock::ensemble(Index step) const {
  Ensemble ensemble{};
  ensemble.dt = md_.dt;
  ensemble.seed = md_.seed;
  ensemble.degrees_of_freedom = degrees_of_freedom(md_, stage());
  if (const auto& thermostat = stage().thermostat) {
    ensemble.boltzmann = md_.units.boltzmann;
    ensemble.ramp = stage().ramp(first_step_of_stage());
    (thermostat->is_langevin ? ensemble.langevin_damping : ensemble.nose_hoover_damping) = thermostat->damping;
  }
  if (const auto& barostat = stage().barostat) {
    ensemble.barostat_damping = barostat->damping;
    for (int axis = 0; axis < 3; ++axis) ensemble.pressure[axis] = barostat->pressure[axis] / md_.units.pressure_of_epv;
    ensemble.strained = barostat->axes;
    ensemble.isotropic = barostat->is_isotropic;
    ensemble.tail_virial = md_.potential.tail_virial;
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
  epoch_ = keeps_dt(state) ? saved_epoch(state) : Epoch{step_, saved.time, md_.dt};
}

bool StageClock::keeps_dt(const io::Tables& state) const { return saved_epoch(state).dt == md_.dt; }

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

}  // namespace a2::md
