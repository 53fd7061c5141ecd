// How ranks lie on nodes, for sizing and costing a run without starting it.
#pragma once

#include <vector>

#include "base/range.hpp"

namespace a2::method {

/// Runs of consecutive ranks, a run to a node. Here a node is any island of ranks that share fast links.
class Layout {
 public:
  /// Full nodes, and a last one with the rest.
  Layout(int ranks, int ranks_per_node) {
    for (int first = 0; first < ranks; first += ranks_per_node)
      islands_.push_back({first, std::min(first + ranks_per_node, ranks)});
  }

  explicit Layout(std::vector<Range> islands) : islands_(std::move(islands)) {}

  const std::vector<Range>& islands() const { return islands_; }
  int ranks() const { return static_cast<int>(islands_.back().end); }
  int nodes() const { return static_cast<int>(islands_.size()); }
  Range ranks_on(int node) const { return islands_[node]; }

  int node_of(int rank) const {
    return static_cast<int>(std::ranges::upper_bound(islands_, rank, {}, &Range::end) - islands_.begin());
  }

  int most_ranks_on_a_node() const { return static_cast<int>(std::ranges::max(islands_, {}, &Range::size).size()); }

  /// The layout of only the first ranks.
  Layout with_at_most(int ranks) const {
    Layout kept = *this;
    std::erase_if(kept.islands_, [&](Range island) { return island.begin >= ranks; });
    kept.islands_.back().end = std::min<Index>(kept.islands_.back().end, ranks);
    return kept;
  }

  /// The layout of only the first ranks of each node.
  Layout with_at_most_on_a_node(int ranks) const {
    Layout kept = *this;
    Index first = 0;
    for (Range& island : kept.islands_) {
      island = {first, first + std::min<Index>(island.size(), ranks)};
      first = island.end;
    }
    return kept;
  }

 private:
  std::vector<Range> islands_;
};

}  // namespace a2::method
