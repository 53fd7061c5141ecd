#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {

Decomposition::Decomposition(const Grid& grid, std::span<const Range> islands, Cut cut)
    : planes_(grid.z.cells()), islands_(islands.begin(), islands.end()) {
  const auto first_column = [&](Index rank) { return ceil_div(rank * grid.x.cells(), ranks()); };
  for (const Range members : cut == Cut::x ? islands_ : std::vector<Range>(1, {0, ranks()}))
    blocks_.push_back({members, {first_column(members.begin), first_column(members.end)}});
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
