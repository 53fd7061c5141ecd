#include "solver/md/pme/pme_halos.hpp"

namespace a2::md {

PmeHalos::PmeHalos(const LocalGrids& grids, const PmeSlabs& slabs, const Bricks& bricks, int rank) {
  const Index plane = grids.plane_pitch();
  const auto message = [&](int peer, Index first, const LocalGridSegment& segment) {
    return HaloPlanes{peer, {first, first + segment.points.size() * plane}};
  };
  for (auto owner = static_cast<int>(slabs.owners.begin); owner < slabs.owners.end; ++owner) {
    for (const LocalGridSegment& segment : grids.segments(2, slabs.planes(owner))) {
      if (segment.brick == bricks.brick_of(rank)[2])
        sent.push_back(message(owner, segment.in_local_grid * plane, segment));
    }
  }

  const Range planes = slabs.planes(rank);
  const auto add_segment = [&](int axis, const LocalGridSegment& segment, Index offset) {
    const Index first = segment.points.begin - (axis == 2 ? planes.begin : 0);
    segments[axis].push_back({static_cast<int>(first), static_cast<int>(segment.points.size()), offset});
  };
  const Index per_stack = grids.planes_among(planes) * plane;
  const Index per_row_of_stacks = per_stack * bricks.counts[0];
  copies = per_row_of_stacks * bricks.counts[1];
  for (const LocalGridSegment& segment : grids.segments(0, {0, slabs.points[0]}))
    add_segment(0, segment, segment.brick * per_stack + segment.in_local_grid);
  for (const LocalGridSegment& segment : grids.segments(1, {0, slabs.points[1]}))
    add_segment(1, segment, segment.brick * per_row_of_stacks + Index{segment.in_local_grid} * grids.row_pitch());
  for (Index in_stack = 0; const LocalGridSegment& segment : grids.segments(2, planes)) {
    add_segment(2, segment, in_stack);
    for (int y = 0; y < bricks.counts[1]; ++y) {
      for (int x = 0; x < bricks.counts[0]; ++x) {
        const Index first = y * per_row_of_stacks + x * per_stack + in_stack;
        received.push_back(message(bricks.rank_of({x, y, segment.brick}), first, segment));
      }
    }
    in_stack += segment.points.size() * plane;
  }
}

std::pair<std::vector<Index>, int> tabulate_copies(const std::vector<CopySegment>& segments, int points, Index pitch) {
  std::vector<std::vector<Index>> rows(points);
  std::size_t per_point = 0;
  for (const CopySegment& segment : segments) {
    for (int n = 0; n < segment.count; ++n) {
      rows[segment.first + n].push_back(segment.offset + n * pitch);
      per_point = std::max(per_point, rows[segment.first + n].size());
    }
  }
  std::vector<Index> offsets;
  for (std::vector<Index>& row : rows) {
    row.resize(per_point, CopyTable::none);
    offsets.insert(offsets.end(), row.begin(), row.end());
  }
  return {offsets, static_cast<int>(per_point)};
}

}  // namespace a2::md
