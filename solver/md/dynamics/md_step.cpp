// One step of molecular dynamics: velocity Verlet (Swope and others, 1982), in the ensemble that a stage asks for.
//
//   NVE  Velocity Verlet alone.
//   NVT  A Nose-Hoover chain for half a step on each side of it (Martyna, Tuckerman, Tobias and Klein, 1996), or
//        Langevin friction and noise in the middle of the drift (BAOAB: Leimkuhler and Matthews, 2013).
//   NPT  Either of those, and the MTK barostat for half a step on each side (Martyna, Tobias and Klein, 1994).
//   NPH  The barostat without a thermostat.
//
// A new force is a `ForceTerm`, listed in solver/md/forces/forces.cpp, and needs no change here. Anything else that
// acts on the atoms is a verb of `Integrator`, called here. It must follow from the `Ensemble` and the saved state
// alone, since a resumed run replays its last steps.
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {
namespace {

Thermo sums_of_forces(const Ensemble& ensemble, Thermo thermo) {
  if (thermo != Thermo::skipped || !ensemble.has_barostat()) return thermo;
  return ensemble.cell.frees_shear() ? Thermo::summed : Thermo::virial;
}

}  // namespace

/// Queues a step. `thermo` says whether it also sums its energies, virial and kinetic energy, for thermodynamic output.
/// Nothing here waits for a GPU or differs from step to step, so a graph can hold it. If the move leaves the neighbour
/// lists stale, the kernels after it do nothing.
void MdSolver::take_step(const Ensemble& at_build, Thermo thermo, double deferred_dt) {
  device_.phases().enter("integration");
  integrator_.couple_before_step(at_build);           // Thermostat and barostat, for dt / 2; the box, for dt
  integrator_.kick_and_drift(at_build, deferred_dt);  // v += F dt / 2m, then x += v dt
  integrator_.constrain_positions(1 / at_build.dt);   // SHAKE and SETTLE
  integrator_.finish_move();                          // Reflect off walls; pack for the pair kernels
  find_forces_after_move(sums_of_forces(at_build, thermo));
  finish_step(at_build, thermo);
}

/// The lists' check needs the largest moves on all ranks. Several GPUs all-reduce those beside the forces.
void MdSolver::find_forces_after_move(Thermo thermo) {
  const bool forecasts = device_.is_gpu() && context_.size() > 1;
  device_.phases().enter("exchange");
  if (!forecasts) displacement_reduction_.run();
  check_lists(forecasts ? RebuildCheck::Kind::forecast : RebuildCheck::Kind::decide);
  domain_.start_ghost_exchange();
  if (forecasts) displacement_reduction_.start();
  forces_->compute_local(thermo);  // PME's solve, and the pairs among this rank's own atoms
  domain_.finish_ghost_exchange();
  forces_->compute_nonlocal(thermo);  // Pairs with ghosts, EAM's second pass, bonded terms and PME's forces
  if (!forecasts) return;
  device_.phases().enter("exchange");
  displacement_reduction_.finish();
  check_lists(RebuildCheck::Kind::verify);
}

/// The rest of the step, once its forces are known.
void MdSolver::finish_step(const Ensemble& at_build, Thermo thermo) {
  const StepState state = state_after_step(at_build, thermo);
  if (state.deferred_kick_dt > 0) return;
  device_.phases().enter("integration");
  const Thermo velocity_sums = state.has_velocity_sums ? Thermo::summed : Thermo::skipped;
  integrator_.kick_and_constrain_velocities(at_build.dt, velocity_sums);  // v += F dt / 2m, then RATTLE
  if (sums_of_forces(at_build, thermo) != Thermo::skipped) {
    thermo_reduction_.run();  // All-reduce of the energies, virials and kinetic energy
  } else if (state.has_velocity_sums) {
    velocity_reduction_.run();
  }
  integrator_.couple_after_step(at_build);  // Barostat and thermostat, for dt / 2
}

/// If nothing reads a step's velocities, the next `kick_and_drift` gives its second half kick too.
MdSolver::StepState MdSolver::state_after_step(const Ensemble& ensemble, Thermo thermo) const {
  const bool sums_velocities = thermo == Thermo::summed || ensemble.scales_velocities();
  return {.deferred_kick_dt = sums_velocities || integrator_.has_constraints() ? 0 : ensemble.dt,
          .has_energies = thermo == Thermo::summed,
          .has_velocity_sums = sums_velocities};
}

/// Completes a step whose move has left the lists stale. A replay from a rebuild after the drift enters here.
void MdSolver::rebuild_and_finish_step(const Ensemble& ensemble, Thermo thermo) {
  migrate_and_rebuild_lists(StepPoint::after_drift);
  compute_forces(sums_of_forces(ensemble, thermo));
  finish_step(ensemble.after(1), thermo);
  state_ = state_after_step(ensemble, thermo);
  replay_log_.steps.push_back(thermo);
}

/// Finds the forces after a move that is not a step, such as the minimiser's.
Stability MdSolver::update_forces(Thermo thermo) {
  find_forces_after_move(thermo);
  fetch_controls();
  const DisplacementCheck& check = controls().displacement;
  if (check.has_blown_up) return Stability::blown_up;
  if (check.is_stale || replay_log_.is_full()) {
    migrate_and_rebuild_lists(StepPoint::after_drift);
    compute_forces(thermo);
  }
  if (thermo == Thermo::summed) energy_reduction_.run();
  state_ = {};
  return Stability::stable;
}

void MdSolver::check_lists(RebuildCheck::Kind kind) {
  for_each(device_, 1, RebuildCheck{controls_.on_device(), md_.ranges, kind});
}

/// Sends the atoms to their owners, finds their ghosts and neighbours anew, and begins a replay log.
void MdSolver::migrate_and_rebuild_lists(StepPoint point) {
  recorded_step_ = nullptr;
  flip_box();
  if (!pme_suits_box()) set_ewald_choice(tuner_->choose_anew(box()));
  device_.phases().enter("sorting");
  domain_.rebuild(box(), md_.ghost_range());
  check_compactness();
  device_.phases().enter("searching");
  for_each(device_, 1, ResetDisplacements{controls_.on_device(), md_.ranges, list_limits(point)});
  forces_->build_lists();
  replay_log_ = {.extended = controls().extended, .start = point, .steps = {}, .fire_steps = {}};
  list_age_ = 0;
  ++list_builds_;
}

/// The lists end when the replay log is full, or the box changes enough for PME's tuner to tell.
ListLimits MdSolver::list_limits(StepPoint point) const {
  constexpr double any = std::numeric_limits<double>::infinity();
  ListLimits limits = tuner_ ? tuner_->limits_on(box()) : ListLimits{0, {}, {any, any, any}};
  limits.most_steps = static_cast<int>(ReplayLog::most_steps) - (point == StepPoint::after_drift ? 1 : 0);
  return limits;
}

/// Computes the forces from ghosts that are up to date already, as they are after a rebuild or a step.
void MdSolver::compute_forces(Thermo thermo) {
  forces_->compute_local(thermo);
  forces_->compute_nonlocal(thermo);
}

}  // namespace a2::md
