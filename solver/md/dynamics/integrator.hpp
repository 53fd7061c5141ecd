// The verbs of velocity Verlet, its constraints, thermostats and barostat, and of the minimiser. Each queues kernels on
// this rank's atoms, and none communicates or waits. md_step.cpp puts them in order.
#pragma once

#include "kernels/device/reduce.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "kernels/md/integrate/fire.hpp"
#include "solver/md/forces/forces.hpp"

namespace a2::md {

/// A verb for something that the case lacks, such as constraints or a barostat, does nothing. Nor does any verb of
/// a step once the neighbour lists are stale. `at_build` is the ensemble of the lists' first step.
class Integrator {
 public:
  Integrator(Device& device, const MdCase& md, const Molecules& molecules, const Domain& domain, Forces& forces,
             MdControls* controls);

  bool has_constraints() const { return md_.topology.constraints > 0; }

  /// Advances the Nose-Hoover chain and the barostat by half a step, and moves the box and the indenter.
  void couple_before_step(const Ensemble& at_build);

  /// Advances the barostat and the Nose-Hoover chain by the other half, and scales the velocities.
  void couple_after_step(const Ensemble& at_build);

  // A move of the atoms is one of these three, then `constrain_positions` and `finish_move`. It leaves this rank's
  // largest displacements in `MdControls::displacement`.

  /// Gives half a kick and drifts for a step, with Langevin friction if the ensemble has it. It first gives the half
  /// kick that a step of `deferred_dt` has left to it.
  void kick_and_drift(const Ensemble& at_build, double deferred_dt);

  /// Moves the atoms, and a cell that relaxes, by one iteration of the minimiser.
  void take_fire_step(const FireStep& step, bool relaxes_cell);

  /// Proposes no displacement, so that `constrain_positions` alone moves the atoms. Only for a case with constraints.
  void propose_no_move();

  /// Corrects the move by SHAKE or SETTLE, and adds the correction times `inverse_dt` to the velocities.
  void constrain_positions(double inverse_dt);

  /// Reflects the atoms off any walls, and packs their coordinates for the pair kernels.
  void finish_move();

  /// Gives half a kick, and constrains the velocities by RATTLE. With `Thermo::summed` it leaves this rank's part of
  /// `MdControls::velocity_sums`, which is all that it does if `dt` is zero.
  void kick_and_constrain_velocities(double dt, Thermo thermo);

  /// Constrains velocities that no step has made. `scratch` is device memory, which is overwritten.
  void constrain_velocities(VelocitySums* scratch);

  /// Projects out of the forces their components along the constraints, for the minimiser.
  void constrain_forces();

  /// Adds the constraints' virial to the atoms' tallies.
  void tally_constraints(const TallyRequest& request);

  /// Takes other forces, as when the precision changes.
  void use(Forces& forces) { forces_ = &forces; }

  /// Gives the half kick that a step of `deferred_dt` has left, and finds this rank's largest move in the next step, of
  /// `dt`.
  void measure_next_move(double deferred_dt, double dt);

 private:
  const Atoms& atoms() const { return domain_.atoms(); }
  bool packs_while_moving() const;

  template <class Mover>
  void move(const Mover& mover);

  template <class Functor>
  void for_each_atom(const Functor& functor);

  template <class Functor>
  void reduce_over_atoms(const Functor& functor, ResultOf<Functor>* result);

  template <class Work, class Result>
  void reduce_over_clusters(const Work& work, Result* result);

  Device& device_;
  const MdCase& md_;
  const Molecules& molecules_;
  const Domain& domain_;
  Forces* forces_;
  MdControls* controls_;
  const bool* is_stale_;
  bool has_only_triangles_;  ///< Whether every constraint is part of a rigid triangle, such as water.
};

}  // namespace a2::md
