// Keeps a slab's boundary values, forces and sources at the time of each stage.
//
// Between stages, every table holds the values of the present time. A stage's tendency takes the forces and the ghost
// cells of its start. Its projection, and the ghost cells that it leaves, take the boundary values of its end.
#pragma once

#include "kernels/flow/backend.hpp"
#include "kernels/flow/unsteady/given_values.hpp"
#include "solver/flow/stepping/slab_reduction.hpp"
#include "solver/flow/unsteady/precursor_inflow.hpp"

namespace a2::flow {

/// Its methods only queue work, and are collective.
template <class Real>
class UnsteadyValues {
 public:
  UnsteadyValues(comm::ParallelContext& context, const FlowModel& model, const Subdomain& part,
                 const FlowBackend<Real>& backend, const StepLimits& limits);

  /// Before a stage's prediction: moves the boundary values to the stage's end, and finds their net inflow.
  void advance_boundaries(RkStage stage);

  /// After that prediction: moves the forces and the sources there too.
  void advance_forces(RkStage stage);

  /// Before implicit diffusion: puts the z faces' ghost cells at the middle of the stage.
  void centre_ghosts_in_time() const;

  /// Sets all values to those of the clock's time.
  void move_to_present();

  /// Null if the case has none.
  PrecursorInflow* precursor() { return precursor_ ? &*precursor_ : nullptr; }

 private:
  /// The tables that one launch refreshes.
  struct Tables {
    Buffer<UnsteadyTable<Real>> on_device;
    Index items = 0;
  };

  /// Copies values to the device, where they stay for this object's life.
  template <class T>
  const T* keep(std::span<const T> values);

  StackProgram keep(StackProgram program) {
    return {keep<Instruction>({program.instructions, static_cast<std::size_t>(program.length)}), program.length};
  }

  Tables make_tables(const std::vector<GivenTable<Real>>& given);
  void add_boundaries(const FlowModel& model, const Subdomain& part);
  void add_inflows(const FlowModel& model, const Subdomain& part);
  void refresh(const Tables& tables, RkStage stage) const;
  void refresh_boundaries(RkStage stage) const;
  void feed_inflow(RkStage stage) const;
  void sum_inflow();

  Device& device_;
  const Slab<Real>& slab_;
  const Boundaries<Real>& boundaries_;
  StepLimits limits_;
  std::vector<Memory> kept_;
  Tables on_faces_, in_volume_;
  Buffer<Patch<Real>> on_z_faces_;
  Buffer<WatchedValue> watched_;

  Buffer<InflowFace<Real>> inflows_;
  Index inflow_points_ = 0;
  std::optional<SlabReduction> sum_inflow_;
  std::optional<CheckInflowsCancel> check_inflows_;

  std::optional<PrecursorInflow> precursor_;
  Buffer<Real*> fed_values_;  ///< The boundary values of each field that the precursor gives, if the slab has any.
};

}  // namespace a2::flow
