// The time step of the incompressible Navier-Stokes equations: low-storage RK3, with a fractional-step projection in
// each stage (Kim and Moin, J. Comput. Phys. 59, 308, 1985; Spalart, Moser and Rogers, ibid. 96, 297, 1991).
#pragma once

#include "solver/flow/pressure/poisson_solver.hpp"
#include "solver/flow/solids/column_diffusion_solver.hpp"
#include "solver/flow/solids/leak_meter.hpp"
#include "solver/flow/solids/placed_solids.hpp"
#include "solver/flow/solids/solid_stepping.hpp"
#include "solver/flow/stepping/band_forcing.hpp"
#include "solver/flow/stepping/implicit_diffusion.hpp"
#include "solver/flow/stepping/outflow_split.hpp"
#include "solver/flow/stepping/slab_reduction.hpp"
#include "solver/flow/stepping/subgrid.hpp"
#include "solver/flow/unsteady/unsteady_values.hpp"

namespace a2::flow {

/// Takes a rank's slab through steps, in one precision. Its methods only queue work, and are collective.
template <class Real>
class Stepper {
 public:
  /// Allocates a flow at rest. `solids` is null without any. Throws `InputError` if a value that the case gives is not
  /// finite.
  Stepper(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
          const StepLimits& limits, const PlacedSolids* solids);

  /// Adds to a tally the memory of the first rank.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition);

  void take_step();

  /// Removes the divergence of an initial velocity, and chooses the first dt.
  void project();

  /// Derives all that a stage needs on entry from the fields' own cells.
  void fill_ghosts();

  FlowBackend<Real>& backend() const { return *backend_; }
  std::string pressure_solver() const { return poisson_.description(); }

  /// Null if the case has none.
  PrecursorInflow* precursor() { return unsteady_ ? unsteady_->precursor() : nullptr; }

 private:
  void take_stage(RkStage stage);
  void advance_clock();
  void convect_outflows(RkStage stage);
  void keep_driving_force(RkStage stage);
  void find_buoyancy_frequency();

  Device& device_;
  StepLimits limits_;
  bool has_outflows_;
  bool is_buoyant_;
  std::unique_ptr<FlowBackend<Real>> backend_;
  const Slab<Real>& slab_;
  PoissonSolver<Real> poisson_;
  Halos<Real> halos_;
  SlabReduction max_rates_;

  // What only some cases have.
  std::optional<SlabReduction> sum_bulk_velocity_;   ///< The sum for a held flow rate.
  std::optional<SlabReduction> sum_outflow_;         ///< The sum that balances a lone outflow.
  std::optional<OutflowSplit<Real>> outflow_split_;  ///< What balances several outflows.
  std::optional<SolidStepping<Real>> solids_;
  std::optional<LeakMeter<Real>> leak_;
  std::optional<ImplicitDiffusion<Real>> implicit_diffusion_;
  std::optional<ColumnDiffusion<Real>> column_diffusion_;
  std::optional<Subgrid<Real>> subgrid_;
  std::optional<BandForcing<Real>> forcing_;
  std::optional<UnsteadyValues<Real>> unsteady_;
};

}  // namespace a2::flow
