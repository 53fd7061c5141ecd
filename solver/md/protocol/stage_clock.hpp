// Where an MD run is among its stages: its step, its time, and the ensemble that applies there.
#pragma once

#include "io/state/checkpoint.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// Where the run that saved a checkpoint was.
struct SavedClock {
  explicit SavedClock(const io::Tables& state);

  Index step;
  Index stage;
  double time;
  double dt;
};

class StageClock {
 public:
  explicit StageClock(const MdCase& md) : md_(md) {}

  Index step() const { return step_; }
  double time() const;
  void tick() { ++step_; }

  /// Takes back the ticks of steps that a blow-up has kept from being taken.
  void go_back_to(Index step) { step_ = step; }
  bool has_steps_left() const { return step_ < md_.last_step && time() < md_.end_time; }

  Index stage_index() const { return stage_; }
  const Stage& stage() const { return md_.stages[stage_]; }
  Index steps_into_stage() const { return step_ - first_step_of_stage(); }
  Index first_step_of_stage() const;
  void next_stage();

  /// Whether the stage has had its steps. The last one lasts as long as the run does.
  bool stage_is_over() const { return stage_ + 1 < std::ssize(md_.stages) && steps_into_stage() >= stage().steps; }

  /// The ensemble of the step that starts from `step`, in the present stage.
  Ensemble ensemble(Index step) const;

  void save(io::Tables& state) const;
  void restore(const io::Tables& state);

  /// Whether the case has the time step of the run that saved `state`.
  bool keeps_dt(const io::Tables& state) const;

  /// Throws `InputError` if the run that saved `state` is on a temperature ramp of another length than the case's.
  void refuse_other_ramp(const io::Tables& state) const;
  /// Throws `InputError` if the case has gained a stage that would have begun before the step of `state`.
  void refuse_late_stage(const io::Tables& state) const;

 private:
  /// The step and time since which the time step has been `dt`.
  struct Epoch {
    Index step;
    double time;
    double dt;
  };

  static Epoch saved_epoch(const io::Tables& state);
  Index first_step_of(Index stage) const;

  const MdCase& md_;
  Index step_ = 0;
  Index stage_ = 0;
  Epoch epoch_{0, 0, md_.stages.front().dt};
};

}  // namespace a2::md
