// The direct solver of the pressure's Poisson equation, on both processors. Fourier and cosine transforms in x and y
// leave a tridiagonal system in z for each mode (Schumann and Sweet, J. Comput. Phys. 75, 123, 1988). Each slab reduces
// those to its two interface planes by the Thomas algorithm, and only that Schur complement is solved across ranks.
// Blocks in x each do all that for themselves, and are joined through their end columns.
#pragma once

#include "kernels/flow/backend.hpp"
#include "solver/flow/pressure/cut_solver.hpp"

namespace a2::flow {

/// Solves lap p = f, with homogeneous Neumann conditions on all faces that are not periodic.
template <class Real>
class PoissonSolver {
 public:
  /// The back end's `SlabPoisson` holds f and p in its processor's layout. Collective.
  PoissonSolver(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
                FlowBackend<Real>& backend);

  /// Adds to a tally what the first rank needs besides its `SlabPoisson`.
  static void count_memory(MemoryTally& tally, const Grid& grid, const Decomposition& decomposition);

  /// Queues the solve. Collective.
  void solve(RkStage stage);

  std::string description() const { return slab_.description(); }

 private:
  SlabPoisson<Real>& slab_;
  InterfaceSolver<Real> interfaces_;
  std::optional<CutSolver<Real>> cuts_;
};

}  // namespace a2::flow
