// The distributed solve of Crank-Nicolson diffusion along z beside solids, from
// kernels/flow/solids/column_diffusion.hpp.
#pragma once

#include "kernels/flow/backend.hpp"
#include "kernels/flow/solids/column_diffusion.hpp"
#include "solver/flow/pressure/interface_solver.hpp"

namespace a2::flow {

/// Each stage factors every column as it eliminates it. A block's slabs then share their Schur complements, which a
/// rank could not work out for the others' planes.
template <class Real>
class ColumnDiffusion {
 public:
  /// Collective.
  ColumnDiffusion(comm::ParallelContext& context, const ImmersedGrid& grid, const Decomposition& decomposition,
                  const FlowBackend<Real>& backend);

  /// Adds to a tally the memory of the first rank.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition);

  /// Adds a stage's diffusion along z to its predictions. Collective.
  void solve(RkStage stage);

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const FlowModel& model, const Decomposition& decomposition, int rank);

    Index slabs;    ///< In the block.
    Index columns;  ///< Of one field.
    Index lines;    ///< The columns of all fields.
    Buffer<DiffusionRow> rows;
    Buffer<Real> coupling;  ///< [field][plane up to nz][column]
    Buffer<Real> pivots;    ///< [field][inverse or fill-in][plane][column]
    Buffer<Real> interfaces;
    Buffer<double> complements;
  };

  SlabComplements complements() const { return {buffers_.complements.data(), buffers_.lines}; }
  comm::Messages messages_of_complements(Range block, int rank) const;
  ColumnSweep<Real> sweep_of(int field, RkStage stage) const;

  Device& device_;
  const FlowBackend<Real>& backend_;
  std::vector<Transported<Real>> fields_;
  Index planes_, first_plane_, slab_in_block_;
  Buffers buffers_;
  comm::Exchange share_complements_;
  InterfaceSolver<Real> interface_solver_;
};

}  // namespace a2::flow
