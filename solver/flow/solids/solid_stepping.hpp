// What solids add to a step across the slabs. `FlowBackend::predict` does their forcing.
#pragma once

#include "solver/flow/stepping/halos.hpp"
#include "solver/flow/stepping/slab_reduction.hpp"

namespace a2::flow {

/// Its methods are collective.
template <class Real>
class SolidStepping {
 public:
  SolidStepping(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
                const FlowBackend<Real>& backend);

  /// Before a stage's prediction: finds what the step takes from its first velocity, and moves the surfaces' values to
  /// the stage's end.
  void prepare(RkStage stage);
  /// After a step: exchanges the halos of the pressure, which is the next one's first guess.
  void share_pressure();
  /// Derives all that a step needs on entry from the clock and the pressure's own cells.
  void move_to_present();

  /// Repeats `project` until the velocity no longer passes through the solids. Each projection starts from the last
  /// one's potential, which acts as momentum does in a descent, and is likewise dropped when it overshoots.
  void project_around(const std::function<void()>& project);

 private:
  void move_surfaces(RkStage stage);

  comm::ParallelContext& context_;
  const Slab<Real>& slab_;
  const ImmersedSolids<Real>& solids_;
  std::optional<SlabReduction> sum_imbalance_;
  std::optional<Halos<Real>> pressure_halos_;  ///< With implicit diffusion, they travel with the velocity's instead.
};

}  // namespace a2::flow
