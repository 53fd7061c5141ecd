#include "kernels/flow/solids/geometry/fluid_regions.hpp"

#include <numeric>

#include "kernels/flow/solids/geometry/cut_cells.hpp"

namespace a2::flow {
namespace {

/// Disjoint sets of runs. Each run knows how many periods of x lie between it and its parent, so a loop that adds up to
/// any shows a way through the box.
class RunSets {
 public:
  explicit RunSets(std::size_t count) : parents_(count), periods_(count), loops_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// A run's root, and the periods from there to the run.
  std::pair<Index, int> find(Index run) {
    int periods = 0;
    for (; parents_[run] != run; run = parents_[run]) {
      const Index parent = parents_[run];
      periods_[run] += periods_[parent];
      parents_[run] = parents_[parent];
      periods += periods_[run];
    }
    return {run, periods};
  }

  /// Notes that `run` lies this many periods beyond `other`.
  void join(Index run, Index other, int periods) {
    const auto [root, to_run] = find(run);
    const auto [other_root, to_other] = find(other);
    const int between_roots = periods + to_other - to_run;
    loops_[other_root] = loops_[other_root] || loops_[root] || (root == other_root && between_roots != 0);
    if (root == other_root) return;
    parents_[root] = other_root;
    periods_[root] = between_roots;
  }

  bool has_loop(Index root) const { return loops_[root]; }

 private:
  std::vector<Index> parents_;
  std::vector<int> periods_;
  std::vector<bool> loops_;
};

void note_open_faces(const ImmersedGrid& grid, const GridPoint& cell, FluidRun& run) {
  for (const Direction side : directions) {
    const GridPoint face = face_of(cell, side);
    if (!grid.is_on_boundary(side.axis, face) || !is_open_face(grid, side.axis, face)) continue;
    const bool is_inflow = grid.model().faces[side.axis][side.number() % 2].type == FaceType::inflow;
    (is_inflow ? run.has_inflow : run.has_outflow) = true;
  }
}

}  // namespace

FluidGraph fluid_graph(const ImmersedGrid& grid) {
  const Grid& whole = grid.model().grid;
  const auto number_of = [&](const GridPoint& cell) {
    const auto wrapped = [&](int axis) { return Index{cell[axis] < 0 ? whole.axis(axis).cells() - 1 : cell[axis]}; };
    return (wrapped(2) * whole.y.cells() + wrapped(1)) * whole.x.cells() + wrapped(0);
  };
  const auto passes = [&](int axis, const GridPoint& face) {
    return !grid.is_solid(axis, face) && !grid.is_on_boundary(axis, face);
  };

  FluidGraph graph;
  grid.for_each_cell([&](const GridPoint& cell) {
    if (!passes(0, cell) && !is_open_cell(grid, cell)) return;
    const bool goes_on = cell[0] > grid.cells()[0].begin && passes(0, cell);
    if (!goes_on) graph.runs.push_back({number_of(cell), 0, false, false});
    ++graph.runs.back().count;
    note_open_faces(grid, cell, graph.runs.back());

    for (int axis = goes_on ? 1 : 0; axis < 3; ++axis) {
      const GridPoint below = cell + Direction{axis, -1};
      if (!passes(axis, cell) || (axis > 0 && whole.axis(axis).is_flat())) continue;
      const bool repeats_last = goes_on && passes(axis, cell + Direction{0, -1}) && passes(0, below);
      if (!repeats_last) graph.passages.push_back({number_of(cell), number_of(below), axis == 0 && cell[0] == 0});
    }
  });
  return graph;
}

std::vector<FluidRegion> fluid_regions(FluidGraph graph) {
  std::vector<FluidRun>& runs = graph.runs;
  std::ranges::sort(runs, {}, &FluidRun::first);
  const auto run_of = [&](Index cell) {
    return std::ranges::upper_bound(runs, cell, {}, &FluidRun::first) - runs.begin() - 1;
  };
  RunSets sets(runs.size());
  for (const auto& [cell, neighbour, closes_x] : graph.passages)
    sets.join(run_of(cell), run_of(neighbour), closes_x ? 1 : 0);

  std::vector<FluidRegion> regions;
  std::unordered_map<Index, std::size_t> region_of_root;
  for (Index n = 0; n < std::ssize(runs); ++n) {
    const Index root = sets.find(n).first;
    const auto [found, is_new] = region_of_root.try_emplace(root, regions.size());
    if (is_new) regions.push_back({runs[n].first, 0, false, false, sets.has_loop(root)});
    FluidRegion& region = regions[found->second];
    region.cells += runs[n].count;
    region.has_inflow = region.has_inflow || runs[n].has_inflow;
    region.has_outflow = region.has_outflow || runs[n].has_outflow;
  }
  std::ranges::stable_sort(regions, std::greater(), &FluidRegion::cells);
  return regions;
}

}  // namespace a2::flow
