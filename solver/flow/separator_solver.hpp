#pragma once

#include "kernels/flow/grid.hpp"
#include "kernels/poisson/chain.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/flow/slabs.hpp"

namespace a2 {

/// The part of the pressure solve that couples the slabs: it turns the loads on each slab's two end planes into their
/// pressures. An island first reduces its slabs to two planes, so under four planes leave it, however many it holds.
class SeparatorSolver {
 public:
  SeparatorSolver(Team& team, const Grid& grid, const Modes& modes, Ends slab_ends);
  SeparatorSolver(const SeparatorSolver&) = delete;
  SeparatorSolver& operator=(const SeparatorSolver&) = delete;

  /// From the top down, since a level's exchanges use the memory of the level below.
  ~SeparatorSolver() {
    while (!levels_.empty()) levels_.pop_back();
  }

  void solve();

 private:
  struct Level {
    Buffer<double> values;
    Buffer<double> links;
    Buffer<Pivot> pivots;
    Chain chain;
    Exchange to_solvers;
    Exchange to_holders;
  };

  /// `held` is this rank's part of its section's ends.
  static Level make_level(Team& team, const Grid& grid, const Modes& modes, const Tier& tier, Ends held);

  Device& device_;
  std::vector<Level> levels_;
  Buffer<double> inverse_leak_;
  Ends ring_;
};

}  // namespace a2
