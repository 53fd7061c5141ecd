// The distributed solve of Crank-Nicolson diffusion along z, from kernels/flow/operators/implicit_diffusion.hpp.
#pragma once

#include "kernels/flow/backend.hpp"
#include "kernels/flow/operators/implicit_diffusion.hpp"
#include "solver/flow/pressure/interface_solver.hpp"

namespace a2::flow {

/// The coefficients of all transported fields, as [field][plane of the whole grid].
std::vector<DiffusionRow> diffusion_rows(const FlowModel& model);

/// Diffuses all predicted fields along z, in one distributed solve. The matrices depend on dt, which only the device
/// knows, so each stage factors them there. A field has one matrix for all its columns, in `PlaneGroups`.
template <class Real>
class ImplicitDiffusion {
 public:
  ImplicitDiffusion(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
                    const FlowBackend<Real>& backend);

  /// Adds to a tally the memory of the first rank.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition);

  /// Adds a stage's diffusion along z to its predictions. The slabs exchange their interface planes. Collective.
  void solve(RkStage stage);

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const FlowModel& model, const Decomposition& decomposition, int rank);

    Matrices matrices;
    Index groups_in_slab;
    Index groups;  ///< The number of groups in the block.
    Buffer<DiffusionRow> rows;
    Buffer<Index> group_cuts;
    Buffer<SchurComplement> group_complements;
    ReducedFactorStore slab_factors;
    Buffer<Real> interfaces;  ///< [low or high][field][column]
  };

  void factor(const DiffusionSystem& system);

  Device& device_;
  const Slab<Real>& slab_;
  std::vector<Transported<Real>> fields_;
  Index planes_;  ///< The number of planes in the whole grid.
  Index slab_in_block_;
  Buffers buffers_;
  InterfaceSolver<Real> interface_solver_;
};

}  // namespace a2::flow
