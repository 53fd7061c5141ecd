#include "solver/flow/stepping/decomposition.hpp"

#include <bit>
#include <numeric>

namespace a2::flow {
namespace {

/// What the widths of blocks are multiples of. Where the columns do not divide evenly, a power of two makes for faster
/// FFTs, at an imbalance of at most a sixteenth.
Index unit_of_widths(Index columns, std::span<const Range> blocks) {
  const Index ranks = blocks.back().end;
  if (std::ranges::all_of(blocks, [&](Range block) { return block.size() * columns % ranks == 0; })) return 1;
  const Index narrowest = std::ranges::min(blocks, {}, &Range::size).size() * columns / ranks;
  return std::gcd(columns, static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(narrowest / 16, 1))));
}

}  // namespace

Decomposition::Decomposition(const Grid& grid, std::span<const Range> islands, Cut cut)
    : planes_(grid.z.cells()), islands_(islands.begin(), islands.end()) {
  const std::vector<Range> of_blocks = cut == Cut::x ? islands_ : std::vector<Range>(1, {0, ranks()});
  const Index unit = unit_of_widths(grid.x.cells(), of_blocks);
  const auto first_column = [&](Index rank) { return unit * ceil_div(rank * (grid.x.cells() / unit), ranks()); };
  for (const Range members : of_blocks) {
    const Index begin = blocks_.empty() ? 0 : blocks_.back().columns.end;
    const Index blocks_after = std::ssize(of_blocks) - std::ssize(blocks_) - 1;
    const Index room = grid.x.cells() - blocks_after * thinnest_block;
    const Index end = std::min(std::max(first_column(members.end), begin + thinnest_block), room);
    blocks_.push_back({members, {begin, end}});
  }
}

Index Decomposition::block_index(int rank) const {
  return std::ranges::upper_bound(blocks_, rank, {}, [](const Block& block) { return block.ranks.end; }) -
         blocks_.begin();
}

Subdomain Decomposition::subdomain_of(int rank) const {
  const Block& block = block_of(rank);
  return {block.columns, block.rows_of({rank, rank + 1}, planes_)};
}

}  // namespace a2::flow
