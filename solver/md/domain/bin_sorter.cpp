#include "solver/md/domain/bin_sorter.hpp"

namespace a2::md {

void BinSorter::Scratch::reserve(Allocator& allocator, Index bin_count, Index items) {
  counts.reserve(allocator, "bins", bin_count + 1);
  for (Buffer<int>* array : {&bins, &places, &binned}) array->reserve(allocator, "sorting", items);
}

/// An even grid has a bin for each atom in it.
void BinSorter::count_memory(MemoryTally& tally, Index atoms, Index ghosts) {
  Scratch().reserve(tally, atoms + ghosts, std::max(atoms, ghosts));
  for (const Index bins : {atoms, atoms + ghosts}) SortedItems().starts.reserve(tally, "bins", bins + 1);
  SortedItems().order.reserve(tally, "the ghosts' order", ghosts);
}

/// A cell is no thinner than `cell_` unless the region is, so that a crystal's planes do not look like gaps.
BinGrid BinSorter::cells_over(const Region& region, int most_along_axis) const {
  Int3 counts{};
  for (int axis = 0; axis < 3; ++axis)
    counts[axis] = static_cast<int>(std::clamp<double>(region.size[axis] / cell_, 1, most_along_axis));
  return BinGrid::even(region.low, region.size, counts);
}

Occupancy BinSorter::occupancy_of(const Region& region, std::span<const Index> pairs, std::span<const Index> in_layers,
                                  Index buckets) const {
  Occupancy occupancy{region, {}, 0};
  const Int3 layers = cells_over(region, most_layers).counts;
  auto next = in_layers.begin();
  for (int axis = 0; axis < 3; next += layers[axis++]) occupancy.in_layers[axis].assign(next, next + layers[axis]);

  const auto items = static_cast<double>(std::reduce(in_layers.begin(), in_layers.begin() + layers[0]));
  const double in_same_bucket = 2 * static_cast<double>(std::reduce(pairs.begin(), pairs.end())) / items;
  const double by_collision = items / static_cast<double>(buckets);
  const Xyz cell = cells_over(region, most_cells).width;
  occupancy.local_density = (in_same_bucket - by_collision) / (cell[0] * cell[1] * cell[2]);
  return occupancy;
}

Region BinSorter::adopt(const Occupancy& occupancy, Index even_bins, SortedItems& sorted) {
  constexpr double most_bins_per_item = 4;  // Enough for a few droplets, each with rows of its own along each axis.
  constexpr double most_bins = 1 << 30;
  const BinEdges edges = fit_bins(occupancy, std::min(most_bins_per_item * static_cast<double>(even_bins), most_bins));
  std::vector<double> all;
  for (const std::vector<double>& along_axis : edges) all.insert(all.end(), along_axis.begin(), along_axis.end());
  sorted.edges.reserve(device_, "the bins' edges", std::ssize(all));
  device_.copy(sorted.edges.data(), all.data(), all.size() * sizeof(double));

  Region occupied{};
  sorted.grid = {};
  const double* next = sorted.edges.data();
  for (int axis = 0; axis < 3; next += edges[axis++].size()) {
    sorted.grid.counts[axis] = static_cast<int>(edges[axis].size()) - 1;
    sorted.grid.edges[axis] = next;
    occupied.low[axis] = edges[axis].front();
    occupied.size[axis] = edges[axis].back() - edges[axis].front();
  }
  return occupied;
}

}  // namespace a2::md
