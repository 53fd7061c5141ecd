#include "solver/md/dynamics/integrator.hpp"

#include "kernels/device/reduce.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "kernels/md/integrate/thermostat_barostat.hpp"
#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2::md {

Integrator::Integrator(Device& device, const MdCase& md, const Molecules& molecules, const Domain& domain,
                       Forces& forces, MdControls* controls)
    : device_(device), md_(md), molecules_(molecules), domain_(domain), forces_(&forces), controls_(controls) {}

void Integrator::couple_before_step(const Ensemble& ensemble) {
  if (ensemble.scales_velocities()) for_each(device_, 1, CoupleBeforeStep{controls_, ensemble});
}

void Integrator::couple_after_step(const Ensemble& ensemble) {
  if (!ensemble.scales_velocities()) return;
  for_each(device_, 1, CoupleAfterStep{controls_, ensemble});
  for_each(device_, atoms().count, ScaleVelocities{atoms(), controls_});
}

/// In mixed precision one kernel both moves and packs, unless something comes between the two.
bool Integrator::packs_while_moving() const {
  return !has_constraints() && !md_.system.has_walls() && forces_->mixed_coordinates().records != nullptr;
}

/// With constraints the move is only proposed, and `constrain_positions` makes it.
template <class Mover>
void Integrator::move(const Mover& mover) {
  const int count = atoms().count;
  SquaredMoves* const largest = &controls_->displacement.largest;
  if (has_constraints()) {
    for_each(device_, count, ProposeMoves<Mover>{mover});
  } else if (packs_while_moving()) {
    reduce(device_, count, MoveFreely<Mover, Packing::fused>{mover, controls_, forces_->mixed_coordinates()}, largest);
  } else {
    reduce(device_, count, MoveFreely<Mover, Packing::separate>{mover, controls_, {}}, largest);
  }
}

void Integrator::kick_and_drift(const Ensemble& ensemble, double deferred_dt) {
  if (ensemble.has_langevin()) {
    const double kept = std::exp(-ensemble.dt / ensemble.langevin_damping);
    move(KickAndDrift<Friction::langevin>{atoms(), controls_, ensemble, kept, deferred_dt});
  } else {
    move(KickAndDrift<Friction::none>{atoms(), controls_, ensemble, 1, deferred_dt});
  }
}

void Integrator::take_fire_step(const FireStep& step) { move(FireMover{atoms(), step}); }

void Integrator::propose_no_move() { device_.zero(atoms().forces, atoms().count * sizeof(Xyz)); }

void Integrator::constrain_positions(double inverse_dt) {
  if (!has_constraints()) return;
  reduce(device_, atoms().count,
         ForConstraintClusters<MoveConstrained>{molecules_.bonded_view(), {controls_, inverse_dt}},
         &controls_->displacement.largest);
}

void Integrator::finish_move() {
  if (md_.system.has_walls()) for_each(device_, atoms().count, ReflectOffWalls{atoms(), &controls_->extended.box});
  if (!packs_while_moving()) forces_->place_atoms();
}

void Integrator::kick_and_constrain_velocities(double dt, Thermo thermo) {
  if (!has_constraints())
    return reduce(device_, atoms().count, HalfKick{atoms(), dt}, &controls_->velocity_sums.kinetic);
  const KickConstrained kick{.dt = dt, .rattles = dt > 0, .thermo = thermo};
  reduce(device_, atoms().count, ForConstraintClusters<KickConstrained>{molecules_.bonded_view(), kick},
         &controls_->velocity_sums);
}

void Integrator::constrain_velocities(VelocitySums* scratch) {
  if (!has_constraints()) return;
  const KickConstrained kick{.dt = 0, .rattles = true, .thermo = Thermo::skipped};
  reduce(device_, atoms().count, ForConstraintClusters<KickConstrained>{molecules_.bonded_view(), kick}, scratch);
}

void Integrator::constrain_forces() {
  if (has_constraints())
    for_each(device_, atoms().count, ForConstraintClusters<ConstrainForces>{molecules_.bonded_view(), {}});
}

void Integrator::measure_next_move(double deferred_dt) {
  reduce(device_, atoms().count, NextMove{atoms(), deferred_dt, md_.dt}, &controls_->displacement.largest);
}

}  // namespace a2::md
