// The parts of a Runge-Kutta stage that need no other rank, as a CPU or a GPU carries them out on one slab.
#pragma once

#include <memory>

#include "kernels/flow/boundaries/boundaries.hpp"
#include "kernels/flow/operators/moments.hpp"
#include "kernels/flow/poisson/slab_poisson.hpp"
#include "kernels/flow/solids/immersed_solids.hpp"
#include "kernels/flow/terms/terms.hpp"

namespace a2::flow {

/// A slab's fields and the passes over them. `Stepper::take_stage` calls each method that takes an `RkStage` once a
/// stage, in this order.
///
/// A stage's speed is set by its passes over memory, so a method that has just read a plane may do a later method's
/// work on it too. Each says where that happens. None of it changes the algorithm.
template <class Real>
class FlowBackend {
 public:
  /// Makes the back end of a device. `axes` are those of its block, with their eigenmodes. Throws `InputError` on a
  /// rank where a given value is not finite.
  static std::unique_ptr<FlowBackend> make(Device& device, const FlowModel& model, const Subdomain& part,
                                           const PlaneAxes& axes);

  /// Adds to a tally the memory of the back end that its processor would have.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part);

  virtual ~FlowBackend() = default;

  /// Adds the solids of a case that has some, before the first stage. `porosity` is the fluid's share of the whole
  /// domain. Throws `InputError` on a rank where a given value is not finite.
  void immerse(const ImmersedGrid& grid, double porosity);

  /// Predicts the velocity and the scalars, with all of the case's terms and solids. The halos must be valid.
  ///
  /// Unless the case `adjusts_prediction`, this goes on to the divergence. A CPU hands each plane of that to the
  /// Poisson solver.
  virtual void predict(RkStage stage) = 0;

  /// Completes the right-hand side of the `poisson` solver, from the divergence of the predicted velocity. With a held
  /// flow rate, it leaves this slab's share of `Controls::bulk_velocity`.
  virtual void find_divergence(RkStage stage) = 0;

  /// Subtracts the pressure gradient in the slab's `Cells::edges`, accepts the predicted scalars there, and fills the
  /// ghost cells in x and y. For a CPU that is all cells, plane by plane as their pressure is found.
  virtual void correct_edges(RkStage stage) = 0;

  /// Does the same for the `Cells::interior`. After a step's last stage, the slab has its pressure and its own
  /// `StabilityRates::cfl`.
  ///
  /// Before that stage, a GPU that `defers_correction` corrects these cells only as the next prediction reads them.
  /// Here it starts that prediction, on the cells that need no halo.
  virtual void correct_interior(RkStage stage) = 0;

  /// Sums the moments over each plane. Waits for the device.
  virtual std::vector<PlaneMoments> sum_moments() = 0;

  virtual SlabPoisson<Real>& poisson() = 0;

  /// The values that `Slab::displacement` takes within a step.
  virtual std::vector<Index> displacements() const { return {0}; }

  const Slab<Real>& slab() const { return slab_; }
  const Terms<Real>& terms() const { return terms_; }
  const std::vector<Scalar<Real>>& scalars() const { return arrays_.scalars(); }
  const Boundaries<Real>& boundaries() const { return boundaries_; }
  /// Null if the case has none.
  const ImmersedSolids<Real>* solids() const { return solids_ ? &*solids_ : nullptr; }
  const std::vector<GivenTable<Real>>& unsteady_tables() const { return arrays_.unsteady_tables(); }

  /// The velocity's components, then the scalars.
  std::vector<Transported<Real>> transported() const;

 protected:
  /// Leaves `Slab::pressure` for the back end to place, unless a term keeps the pressure from stage to stage.
  FlowBackend(Device& device, const FlowModel& model, const Subdomain& part);

  Device& device_;
  SlabArrays<Real> arrays_;
  Slab<Real>& slab_;

 private:
  Terms<Real> terms_;
  Boundaries<Real> boundaries_;
  std::optional<ImmersedSolids<Real>> solids_;
};

/// Whether something changes the predicted velocity of the whole slab before its divergence is taken.
bool adjusts_prediction(const FlowModel& model);

/// Whether a GPU leaves the correction of all but the last stage to the next one's kernel, which saves a pass.
bool defers_correction(const FlowModel& model);

}  // namespace a2::flow
