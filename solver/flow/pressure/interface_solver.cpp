#include "solver/flow/pressure/interface_solver.hpp"

namespace a2::flow {
namespace {

Buffer<double> allocate_closure(Allocator& allocator, Matrices closed) {
  return {allocator, "the cyclic closure", closed.count()};
}

}  // namespace

template <class Real>
InterfaceSolver<Real>::InterfaceSolver(comm::ParallelContext& context, const Decomposition& decomposition, Index rows,
                                       Matrices matrices, Interfaces<Real> of_slab)
    : device_(context.device()), outer_(of_slab), closed_(matrices) {
  const Block& block = decomposition.block_of(context.rank());
  for (const Level& level : levels_along_z(context.rank(), decomposition, matrices.lines.size())) {
    std::vector<Index> cuts{block.rows_of(level.solvers(), rows).begin};
    for (const Range holders : level.holders()) cuts.push_back(block.rows_of(holders, rows).end);
    const ReducedSystem<Real> reduced =
        levels_.emplace_back(context, level, matrices.lines_each, cuts, outer_).reduced();
    outer_ = reduced.outer;
    closed_ = reduced.matrices;
  }
  if (levels_.empty()) lone_slab_.emplace(device_, 1, matrices).set_cuts(device_, {0, rows});
  inverse_closure_ = allocate_closure(device_, closed_);
}

template <class Real>
void InterfaceSolver<Real>::count_memory(MemoryTally& tally, const Decomposition& decomposition, Matrices matrices) {
  const std::vector<Level> levels = levels_along_z(0, decomposition, matrices.lines.size());
  for (const Level& level : levels) LevelSystem<Real>::count_memory(tally, level, matrices.lines_each);
  const ReducedFactorStore lone_slab(tally, 1, levels.empty() ? matrices : Matrices{});
  allocate_closure(tally, levels.empty() ? matrices : Matrices{levels.back().solved_by(0), matrices.lines_each});
}

template <class Real>
void InterfaceSolver<Real>::solve() {
  device_.phases().enter("exchange");
  for (LevelSystem<Real>& level : levels_) {
    level.send_to_solvers();
    for_each(device_, level.reduced().lines(), ForwardSubstituteReduced<Real>{level.reduced()});
  }
  for_each(device_, closed_.lines.size(), SolveCyclicClosure<Real>{outer_, closed_, inverse_closure_.data()});
  std::for_each(levels_.rbegin(), levels_.rend(), [&](LevelSystem<Real>& level) {
    for_each(device_, level.reduced().lines(), BackSubstituteReduced<Real>{level.reduced()});
    level.return_to_holders();
  });
}

template class InterfaceSolver<float>;
template class InterfaceSolver<double>;

}  // namespace a2::flow
