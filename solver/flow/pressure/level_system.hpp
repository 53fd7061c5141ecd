// One rank's part in the reduced system of a `Level`, with the exchanges that bring its lines and take them back.
#pragma once

#include "kernels/flow/poisson/reduced_system.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/flow/pressure/levels.hpp"

namespace a2::flow {

template <class Real>
class LevelSystem {
 public:
  /// Runs of `lines_each` lines share a matrix, and `cuts` are those of its `ReducedFactors`. `held` is this rank's
  /// share of the interfaces of its own partition. Collective.
  LevelSystem(comm::ParallelContext& context, const Level& level, Index lines_each, const std::vector<Index>& cuts,
              Interfaces<Real> held)
      : buffers_(context.device(), level.partitions(), {level.solved_by(context.rank()), lines_each}),
        to_solvers_(context, rhs_messages(context.rank(), level, held)),
        to_holders_(context, rhs_messages(context.rank(), level, held).reversed()) {
    buffers_.factors.set_cuts(context.device(), cuts);
  }

  /// Adds to a tally the memory of the level's first rank, which has the most.
  static void count_memory(MemoryTally& tally, const Level& level, Index lines_each) {
    const Buffers buffers(tally, level.partitions(),
                          {level.solved_by(static_cast<int>(level.solvers().begin)), lines_each});
  }

  ReducedSystem<Real> reduced() const {
    ReducedSystem<Real> system{buffers_.factors.factors(), buffers_.values.data(), {}};
    system.outer = system.interfaces(system.partitions);
    return system;
  }

  void send_to_solvers() { to_solvers_.run(); }
  void return_to_holders() { to_holders_.run(); }

 private:
  struct Buffers {
    Buffers(Allocator& allocator, Index partitions, Matrices solved)
        : factors(allocator, partitions, solved),
          values(allocator, "the reduced system", 2 * (partitions + 1) * solved.lines.size(), Placement::exchanged) {}

    ReducedFactorStore factors;
    Buffer<Real> values;  ///< The partitions' interfaces, and then the outer ones.
  };

  comm::Messages rhs_messages(int rank, const Level& level, Interfaces<Real> held) const {
    const auto add = [](std::vector<comm::Message>& list, int peer, Interfaces<Real> interfaces, Index first_line,
                        Range lines) {
      for (Real* values : {interfaces.low, interfaces.high})
        list.emplace_back(peer, std::span(values + (lines.begin - first_line), lines.size()));
    };
    comm::Messages messages;
    for (const auto& [partition, holder, solver, lines] : routes_of(rank, level)) {
      if (holder == rank) add(messages.sends, solver, held, level.held_by(rank, partition).begin, lines);
      if (solver == rank)
        add(messages.receives, holder, reduced().interfaces(partition), level.solved_by(rank).begin, lines);
    }
    return messages;
  }

  Buffers buffers_;
  comm::Exchange to_solvers_, to_holders_;
};

}  // namespace a2::flow
