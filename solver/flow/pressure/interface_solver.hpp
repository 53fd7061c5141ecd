// The part of a tridiagonal solve along z that couples a block's slabs, by nested Schur complements. The method is
// derived in kernels/flow/poisson/tridiagonal.hpp.
#pragma once

#include "kernels/device/for_each.hpp"
#include "solver/flow/pressure/level_system.hpp"

namespace a2::flow {

/// Replaces the right-hand sides on each slab's two interface planes by the solution there. An island first reduces its
/// slabs to two planes, so fewer than four planes leave it in a solve, however many slabs it holds.
template <class Real>
class InterfaceSolver {
 public:
  /// `rows` and `matrices` are those of this rank's whole block, and `of_slab` are its own interfaces.
  InterfaceSolver(comm::ParallelContext& context, const Decomposition& decomposition, Index rows, Matrices matrices,
                  Interfaces<Real> of_slab);
  InterfaceSolver(const InterfaceSolver&) = delete;
  InterfaceSolver& operator=(const InterfaceSolver&) = delete;

  /// Destroys the levels from the top down, since a level's exchanges use the memory of the level below.
  ~InterfaceSolver() {
    while (!levels_.empty()) levels_.pop_back();
  }

  /// Adds to a tally the memory of the first rank, which has the most.
  static void count_memory(MemoryTally& tally, const Decomposition& decomposition, Matrices matrices);

  /// Queues the factoring of the matrices that later solves use. It needs no communication.
  template <class System>
  void factor(const System& system) {
    for (const LevelSystem<Real>& level : levels_) {
      const ReducedFactors factors = level.reduced();
      double* const closure = &level == &levels_.back() ? inverse_closure_.data() : nullptr;
      for_each(device_, factors.matrices.count(), FactorReducedSystem<System>{system, factors, closure});
    }
    if (!lone_slab_) return;
    for_each(device_, closed_.count(),
             FactorReducedSystem<System>{system, lone_slab_->factors(), inverse_closure_.data()});
  }

  /// Queues forward substitution up the levels, the cyclic closure, and back substitution down again. Collective.
  void solve();

 private:
  Device& device_;
  std::vector<LevelSystem<Real>> levels_;
  std::optional<ReducedFactorStore> lone_slab_;  ///< Without levels, the slab as the only partition.

  // The interfaces of the whole block, in the lines whose closure this rank solves.
  Interfaces<Real> outer_;
  Matrices closed_;
  Buffer<double> inverse_closure_;
};

}  // namespace a2::flow
