#include "solver/flow/pressure/levels.hpp"

namespace a2::flow {

Level::Level(std::vector<Range> holders, Index lines, Index granule)
    : holders_(std::move(holders)), granules_(lines / granule), granule_(granule), places_(solvers().size()) {
  std::vector<std::pair<double, Index>> order;
  for (const Range ranks : holders_) {
    for (Index n = 0; n < ranks.size(); ++n)
      order.emplace_back((static_cast<double>(n) + 0.5) / static_cast<double>(ranks.size()), ranks.begin + n);
  }
  std::ranges::sort(order);
  for (Index place = 0; place < std::ssize(order); ++place) places_[order[place].second - solvers().begin] = place;
}

/// Unlike those of `even_share`, these shares nest exactly in those of a divisor of `parts`.
Range Level::share(Index part, Index parts) const {
  return {granule_ * ceil_div(granules_ * part, parts), granule_ * ceil_div(granules_ * (part + 1), parts)};
}

Range Level::held_by(int rank, Index partition) const {
  return share(rank - holders_[partition].begin, holders_[partition].size());
}

std::vector<Level> levels_along_z(int rank, const Decomposition& decomposition, Index lines) {
  const std::vector<Range>& islands = decomposition.islands();
  std::vector<Level> levels;
  if (std::ssize(islands) < decomposition.ranks()) {
    const Range island = *std::ranges::find_if(islands, [&](Range ranks) { return ranks.contains(rank); });
    std::vector<Range> slabs;
    for (Index member = island.begin; member < island.end; ++member) slabs.push_back({member, member + 1});
    levels.emplace_back(slabs, lines);
  }
  if (islands.size() > decomposition.blocks().size()) levels.emplace_back(islands, lines);
  return levels;
}

std::vector<Route> routes_of(int rank, const Level& level) {
  std::vector<Route> routes;
  for (Index partition = 0; partition < level.partitions(); ++partition) {
    const Range holders = level.holders()[partition];
    for (int holder = static_cast<int>(holders.begin); holder < holders.end; ++holder) {
      const Range solvers = holder == rank ? level.solvers() : Range{rank, rank + 1};
      for (int solver = static_cast<int>(solvers.begin); solver < solvers.end; ++solver) {
        const Range shared = overlap(level.held_by(holder, partition), level.solved_by(solver));
        if (!shared.empty()) routes.push_back({partition, holder, solver, shared});
      }
    }
  }
  return routes;
}

}  // namespace a2::flow
