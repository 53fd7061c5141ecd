#include "solver/flow/separator_solver.hpp"

#include "kernels/device/for_each.hpp"

namespace a2 {
namespace {

struct ChainFactors {
  std::vector<double> links;
  std::vector<Pivot> pivots;
};

ChainFactors factor_chain(const Grid& grid, const Tier& tier, int ranks, const std::vector<double>& eigenvalues) {
  ChainFactors factors;
  std::vector<Section> so_far;
  for (const Range holders : tier.holders) {
    const std::vector<Section> sections = condense(grid.rungs(planes_of(holders, ranks, grid.z.cells())), eigenvalues);
    for (const Section& section : sections) factors.links.push_back(section.link);
    for (std::size_t n = 0; n < so_far.size(); ++n) factors.pivots.push_back(absorb(so_far[n], sections[n]));
    if (so_far.empty()) so_far = sections;
  }
  return factors;
}

/// Adds a message for each end. `ends` start at `first_line`.
void add_ends(std::vector<Message>& messages, int peer, Ends ends, Index first_line, Range lines) {
  for (double* end : {ends.low, ends.high}) {
    messages.push_back({peer, {end + (lines.begin - first_line), static_cast<std::size_t>(lines.size())}});
  }
}

}  // namespace

SeparatorSolver::Level SeparatorSolver::make_level(Team& team, const Grid& grid, const Modes& modes, const Tier& tier,
                                                   Ends held) {
  const int rank = team.rank();
  const Range solved = lines_of(rank, tier.solvers(), modes.lines());
  const ChainFactors factors = factor_chain(grid, tier, team.size(), modes.eigenvalues(solved));
  const Index sections = std::ssize(tier.holders);
  Buffer<double> values(team.device(), "the slabs' ends", 2 * (sections + 1) * solved.size(), Placement::exchanged);
  Buffer<double> links(team.device(), "the slabs' links", factors.links);
  Buffer<Pivot> pivots(team.device(), "the slabs' pivots", factors.pivots);
  Chain chain{sections, solved.size(), values.data(), links.data(), pivots.data(), {}};
  chain.outer = chain.ends(sections);

  Messages loads;
  for (const Route& route : routes_of(rank, tier, modes.lines())) {
    if (route.holder == rank) {
      add_ends(loads.sends, route.solver, held, lines_of(rank, tier.holders[route.section], modes.lines()).begin,
               route.lines);
    }
    if (route.solver == rank)
      add_ends(loads.receives, route.holder, chain.ends(route.section), solved.begin, route.lines);
  }
  const Messages pressures{.sends = loads.receives, .receives = loads.sends};
  return {std::move(values),     std::move(links),         std::move(pivots), chain,
          Exchange(team, loads), Exchange(team, pressures)};
}

SeparatorSolver::SeparatorSolver(Team& team, const Grid& grid, const Modes& modes, Ends slab_ends)
    : device_(team.device()), ring_(slab_ends) {
  for (const Tier& tier : tiers_of(team.rank(), team.topology())) {
    levels_.push_back(make_level(team, grid, modes, tier, ring_));
    ring_ = levels_.back().chain.outer;
  }
  std::vector<double> inverse_leak;
  const Range lines = lines_of(team.rank(), {0, team.size()}, modes.lines());
  for (const Section& whole : condense(grid.rungs({0, grid.z.cells()}), modes.eigenvalues(lines))) {
    const double leak = whole.low_leak + whole.high_leak;
    inverse_leak.push_back(leak > 0 ? 1 / leak : 0);
  }
  inverse_leak_ = Buffer<double>(device_, "the ring's leaks", inverse_leak);
}

void SeparatorSolver::solve() {
  for (Level& level : levels_) {
    level.to_solvers.run();
    for_each(device_, level.chain.lines, CondenseChain{level.chain});
  }
  for_each(device_, inverse_leak_.size(), CloseRing{ring_, inverse_leak_.data()});
  std::for_each(levels_.rbegin(), levels_.rend(), [&](Level& level) {
    for_each(device_, level.chain.lines, ExpandChain{level.chain});
    level.to_holders.run();
  });
}

}  // namespace a2
