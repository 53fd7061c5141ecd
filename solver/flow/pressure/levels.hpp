// The levels of the distributed tridiagonal solves, and which ranks exchange which lines on each. Nothing here
// communicates.
#pragma once

#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {

/// One reduced system. Each partition's lines are shared evenly between the ranks that hold it, and the system's lines
/// between all of those ranks, which solve it.
///
/// The solvers take their shares in the order of their places within their partitions. So where partitions have equally
/// many ranks, each trades only with those in its own place, and all send the same amount.
class Level {
 public:
  /// `holders` are the ranks of each partition, from the first. Lines stay together in runs of `granule`.
  Level(std::vector<Range> holders, Index lines, Index granule = 1);

  const std::vector<Range>& holders() const { return holders_; }
  Index partitions() const { return std::ssize(holders_); }
  Range solvers() const { return {holders_.front().begin, holders_.back().end}; }

  Range held_by(int rank, Index partition) const;
  Range solved_by(int rank) const { return share(places_[rank - solvers().begin], solvers().size()); }

 private:
  Range share(Index part, Index parts) const;

  std::vector<Range> holders_;
  Index granules_, granule_;
  std::vector<Index> places_;  ///< Each solver's place in their order.
};

/// The levels of a solve along z that a rank takes part in: its island's slabs, then the islands of its block. All
/// ranks have the same number.
std::vector<Level> levels_along_z(int rank, const Decomposition& decomposition, Index lines);

/// Some lines of a partition's interfaces, whose right-hand sides go from a holder to a solver and whose solutions come
/// back.
struct Route {
  Index partition;
  int holder;
  int solver;
  Range lines;
};

/// The routes that start or end at `rank`, in an order that both ends agree on.
std::vector<Route> routes_of(int rank, const Level& level);

}  // namespace a2::flow
