// Which cells of a flow each rank owns: blocks in x, and slabs in z within each. Nothing here communicates.
#pragma once

#include <span>
#include <vector>

#include "kernels/flow/grid/grid.hpp"

namespace a2::flow {

inline constexpr int thinnest_slab = 3;
inline constexpr int thinnest_block = 3;

inline int most_slabs(int planes) { return std::max(1, planes / thinnest_slab); }

/// The axis along which the grid is cut between islands. Within an island it is always cut in z.
enum class Cut : std::uint8_t { x, z };

/// Some columns of the grid, and the ranks whose slabs make them up.
struct Block {
  Range ranks;
  Range columns;

  /// The share of some of its ranks, in anything that has this many rows along z.
  Range rows_of(Range members, Index rows) const {
    const auto of = [&](Index rank) { return even_share(rows, ranks.size(), rank - ranks.begin); };
    return {of(members.begin).begin, of(members.end - 1).end};
  }
};

class Decomposition {
 public:
  /// Makes one block of all ranks under `Cut::z`. Under `Cut::x`, each island has a block in proportion to its ranks,
  /// as far as `thinnest_block` allows.
  Decomposition(const Grid& grid, std::span<const Range> islands, Cut cut);

  const std::vector<Range>& islands() const { return islands_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  bool is_cut_in_x() const { return blocks_.size() > 1; }
  const char* cut_name() const { return is_cut_in_x() ? "x" : "z"; }
  int ranks() const { return static_cast<int>(islands_.back().end); }

  Index block_index(int rank) const;
  const Block& block_of(int rank) const { return blocks_[block_index(rank)]; }
  Subdomain subdomain_of(int rank) const;

 private:
  Index planes_;
  std::vector<Range> islands_;
  std::vector<Block> blocks_;
};

}  // namespace a2::flow
