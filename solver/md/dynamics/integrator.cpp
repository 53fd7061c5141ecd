#include "solver/md/dynamics/integrator.hpp"

#include "kernels/device/unless.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "kernels/md/integrate/thermostat_barostat.hpp"
#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2::md {

Integrator::Integrator(Device& device, const MdCase& md, const Molecules& molecules, const Domain& domain,
                       Forces& forces, MdControls* controls)
    : device_(device),
      md_(md),
      molecules_(molecules),
      domain_(domain),
      forces_(&forces),
      controls_(controls),
      is_stale_(&controls->displacement.is_stale),
      has_only_triangles_(std::ranges::all_of(md.topology.constraint_clusters, [](const ConstraintCluster& cluster) {
        return cluster.is_triangle || cluster.outer_atoms == 0;
      })) {}

template <class Functor>
void Integrator::for_each_atom(const Functor& functor) {
  for_each_unless(is_stale_, device_, atoms().count, functor);
}

template <class Functor>
void Integrator::reduce_over_atoms(const Functor& functor, ResultOf<Functor>* result) {
  reduce_unless(is_stale_, device_, atoms().count, functor, result);
}

template <class Work, class Result>
void Integrator::reduce_over_clusters(const Work& work, Result* result) {
  const BondedView& bonded = molecules_.bonded_view();
  const auto run = [&](const auto& functor) {
    reduce_unless(is_stale_, device_, bonded.centre_count, functor, result);
  };
  if (has_only_triangles_) return run(ForConstraintClusters<Work, ClusterShapes::triangles>{bonded, work});
  run(ForConstraintClusters<Work>{bonded, work});
}

void Integrator::couple_before_step(const Ensemble& at_build) {
  if (at_build.scales_velocities()) for_each_unless(is_stale_, device_, 1, CoupleBeforeStep{controls_, at_build});
}

void Integrator::couple_after_step(const Ensemble& at_build) {
  if (!at_build.scales_velocities()) return;
  for_each_unless(is_stale_, device_, 1, CoupleAfterStep{controls_, at_build});
  for_each_atom(ScaleVelocities{atoms(), controls_});
}

/// In mixed precision one kernel both moves and packs, unless something comes between the two.
bool Integrator::packs_while_moving() const {
  return !has_constraints() && !md_.system.has_walls() && forces_->mixed_coordinates().records != nullptr;
}

/// With constraints the move is only proposed, and `constrain_positions` makes it.
template <class Mover>
void Integrator::move(const Mover& mover) {
  SquaredMoves* const largest = &controls_->displacement.largest;
  if (has_constraints()) {
    for_each_atom(ProposeMoves<Mover>{mover});
  } else if (packs_while_moving()) {
    reduce_over_atoms(MoveFreely<Mover, Packing::fused>{mover, controls_, forces_->mixed_coordinates()}, largest);
  } else {
    reduce_over_atoms(MoveFreely<Mover, Packing::separate>{mover, controls_, {}}, largest);
  }
}

void Integrator::kick_and_drift(const Ensemble& at_build, double deferred_dt) {
  if (at_build.has_langevin()) {
    const double kept = std::exp(-at_build.dt / at_build.langevin_damping);
    move(KickAndDrift<Friction::langevin>{atoms(), controls_, at_build, kept, deferred_dt});
  } else {
    move(KickAndDrift<Friction::none>{atoms(), controls_, at_build, 1, deferred_dt});
  }
}

void Integrator::take_fire_step(const FireStep& step) { move(FireMover{atoms(), step}); }

void Integrator::propose_no_move() { device_.zero(atoms().forces, atoms().count * sizeof(Xyz)); }

void Integrator::constrain_positions(double inverse_dt) {
  if (has_constraints()) reduce_over_clusters(MoveConstrained{controls_, inverse_dt}, &controls_->displacement.largest);
}

void Integrator::finish_move() {
  if (md_.system.has_walls()) for_each_atom(ReflectOffWalls{atoms(), &controls_->extended.box});
  if (!packs_while_moving()) forces_->place_atoms();
}

void Integrator::kick_and_constrain_velocities(double dt, Thermo thermo) {
  if (!has_constraints()) return reduce_over_atoms(HalfKick{atoms(), dt}, &controls_->velocity_sums.kinetic);
  const KickConstrained kick{.dt = dt, .rattles = dt > 0, .thermo = thermo};
  reduce_over_clusters(kick, &controls_->velocity_sums);
}

void Integrator::constrain_velocities(VelocitySums* scratch) {
  if (!has_constraints()) return;
  const KickConstrained kick{.dt = 0, .rattles = true, .thermo = Thermo::skipped};
  reduce_over_clusters(kick, scratch);
}

void Integrator::constrain_forces() {
  const BondedView& bonded = molecules_.bonded_view();
  for_each(device_, bonded.centre_count, ForConstraintClusters<ConstrainForces>{bonded, {}});
}

void Integrator::measure_next_move(double deferred_dt) {
  reduce_over_atoms(NextMove{atoms(), deferred_dt, md_.dt}, &controls_->displacement.largest);
}

}  // namespace a2::md
