#include "solver/md/dynamics/integrator.hpp"

#include "kernels/device/unless.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "kernels/md/integrate/deformation.hpp"
#include "kernels/md/integrate/group_motion.hpp"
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
  if (at_build.indenter_velocity != Xyz{})
    for_each_unless(is_stale_, device_, 1, MoveIndenter{controls_, at_build.dt * at_build.indenter_velocity});
}

void Integrator::couple_after_step(const Ensemble& at_build) {
  if (!at_build.scales_velocities()) return;
  for_each_unless(is_stale_, device_, 1, CoupleAfterStep{controls_, at_build});
  if (atoms().rules.act()) return for_each_atom(ScaleGroupVelocities{atoms(), controls_});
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
  if (atoms().rules.act()) {
    move(KickAndDriftGroups{atoms(), controls_, at_build, deferred_dt});
  } else if (at_build.has_langevin()) {
    const double kept = std::exp(-at_build.dt / at_build.langevin_damping);
    move(KickAndDrift<Friction::langevin>{atoms(), controls_, at_build, kept, deferred_dt});
  } else {
    move(KickAndDrift<Friction::none>{atoms(), controls_, at_build, 1, deferred_dt});
  }
}

void Integrator::take_fire_step(const FireStep& step, bool relaxes_cell) {
  if (relaxes_cell) for_each(device_, 1, DeformBox{controls_, step.stretch});
  move(FireMover{atoms(), step});
}

void Integrator::propose_no_move() { device_.zero(atoms().forces, atoms().count * sizeof(Xyz)); }

void Integrator::constrain_positions(double inverse_dt) {
  if (has_constraints()) reduce_over_clusters(MoveConstrained{controls_, inverse_dt}, &controls_->displacement.largest);
}

void Integrator::finish_move() {
  if (md_.system.has_walls()) for_each_atom(ReflectOffWalls{atoms(), controls_});
  if (!packs_while_moving()) forces_->place_atoms();
}

void Integrator::kick_and_constrain_velocities(double dt, Thermo thermo) {
  if (has_constraints()) {
    reduce_over_clusters(KickConstrained{.dt = dt, .rattles = dt > 0, .thermo = thermo}, &controls_->velocity_sums);
  } else {
    reduce_over_atoms(HalfKick{atoms(), dt}, &controls_->velocity_sums.kinetic);
  }
  if (thermo == Thermo::skipped || !atoms().rules.act()) return;
  static_assert(offsetof(MdControls, velocity_sums) - offsetof(MdControls, other_kinetic) ==
                offsetof(KineticByGroup, thermostatted));
  reduce_over_atoms(SumKineticByGroup{atoms()}, reinterpret_cast<KineticByGroup*>(&controls_->other_kinetic));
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

void Integrator::tally_constraints(const TallyRequest& request) {
  const BondedView& bonded = molecules_.bonded_view();
  for_each(device_, bonded.centre_count, ForConstraintClusters<TallyConstraints>{bonded, {request}});
}

void Integrator::measure_next_move(double deferred_dt, double dt) {
  reduce_over_atoms(NextMove{atoms(), deferred_dt, dt}, &controls_->displacement.largest);
}

}  // namespace a2::md
