// A run of MD steps. The host queues as many as it expects the neighbour lists to last, and only then looks at what the
// device has done. Steps after the lists went stale did nothing, so the guess changes the speed and never the result.
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

StepsTaken MdSolver::take_steps(const Ensemble& first, Index count, Thermo last) {
  const auto thermo_of = [&](Index n) { return n == count - 1 ? last : Thermo::skipped; };
  for (Index taken = 0;;) {
    const Index queued = std::min(count - taken, steps_to_queue());
    const bool is_end = taken + queued == count;
    queue_steps(first.after(taken - list_age_), queued, is_end ? last : Thermo::skipped);
    if (is_end) queue_next_move();
    fetch_controls();

    const DisplacementCheck& check = controls().displacement;
    const Index moved = check.age - std::exchange(list_age_, check.age);
    for (Index n = 0; n < moved - (check.is_stale ? 1 : 0); ++n) replay_log_.steps.push_back(thermo_of(taken + n));
    taken += moved;
    if (check.has_blown_up) return {taken, Stability::blown_up};
    if (check.is_stale) {
      last_list_life_ = list_age_;
      rebuild_and_finish_step(first.after(taken - 1), thermo_of(taken - 1));
    } else if (is_end) {
      return {taken, next_move_stability()};
    }
  }
}

/// Within an island, a step that does nothing costs about as much as a wait. Between islands it would still send its
/// messages, which take far longer than a wait. All ranks queue the same steps.
Index MdSolver::steps_to_queue() const {
  if (!device_.is_gpu()) return 1;
  if (!context_.exchanges_stay_on_device()) return std::max<Index>(1, last_list_life_ * 3 / 4 - list_age_);
  return list_age_ < last_list_life_ ? last_list_life_ - list_age_ : std::max<Index>(3, list_age_ - last_list_life_);
}

/// Steps that report nothing, and follow one like them, are launches of one graph. A graph's phases cannot be timed, so
/// one step that is queued by hand stands for the rest.
void MdSolver::queue_steps(const Ensemble& at_build, Index count, Thermo last) {
  PhaseTimer& phases = device_.phases();
  const double usual_deferred_dt = state_after_step(at_build, Thermo::skipped).deferred_kick_dt;
  const bool can_record = device_.is_gpu() && context_.exchanges_stay_on_device();
  for (Index n = 0; n < count; ++n) {
    const Thermo thermo = n == count - 1 ? last : Thermo::skipped;
    const double deferred_dt = state_.deferred_kick_dt;
    const bool is_timed = n == 0 && phases.is_sampling();
    phases.weigh(is_timed ? static_cast<double>(count) : 0);
    if (can_record && !is_timed && thermo == Thermo::skipped && deferred_dt == usual_deferred_dt) {
      if (!recorded_step_) recorded_step_ = device_.record([&] { take_step(at_build, thermo, deferred_dt); });
      recorded_step_();
    } else {
      take_step(at_build, thermo, deferred_dt);
    }
    state_ = state_after_step(at_build, thermo);
  }
  phases.weigh(0);
  phases.weigh(1);
}

}  // namespace a2::md
