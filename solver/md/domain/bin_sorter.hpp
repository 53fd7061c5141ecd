// The host's side of a `Sorting`: its memory, its choice of bins and its launches.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/device/for_each.hpp"
#include "kernels/device/scan.hpp"
#include "kernels/md/atoms/occupancy.hpp"
#include "solver/md/domain/fitted_bins.hpp"

namespace a2::md {

/// Atoms or ghosts in the order of a grid's bins: the results of a `Sorting`.
struct SortedItems {
  BinGrid grid{};
  Buffer<double> edges;  ///< Those of the grid's rows, if they are uneven.
  Buffer<int> starts;
  Buffer<int> order;  ///< The ghost that goes in each place. Atoms are moved to their places instead.
};

class BinSorter {
 public:
  /// `cell` is the length over which a survey measures the density.
  BinSorter(Device& device, double cell) : device_(device), cell_(cell) {}

  /// Adds to a tally the sorting of atoms and ghosts that fill their regions evenly.
  static void count_memory(MemoryTally& tally, Index atoms, Index ghosts);

  /// Makes room to sort `items` into the bins of `sorted`. Their counting comes next, and then `fill`.
  template <class Source>
  Sorting<Source> begin(const Source& source, Index items, SortedItems& sorted, Index* crowding = nullptr) {
    sorted.starts.reserve(device_, "bins", sorted.grid.bins() + 1);
    scratch_.reserve(device_, sorted.grid.bins(), items);
    const auto& [counts, bins, places, binned] = scratch_;
    return {source,      sorted.grid,   counts.data(), sorted.starts.data(),
            bins.data(), places.data(), binned.data(), crowding};
  }

  /// Puts counted items into their bins, after which `Sorting::place_of` holds.
  template <class Source>
  void fill(const Sorting<Source>& sorting, Index items) {
    exclusive_scan(device_, sorting.counts, sorting.starts, sorting.grid.bins() + 1);
    for_each(device_, items, FillBins<Source>{sorting});
  }

  /// Begins, counts and fills.
  template <class Source>
  Sorting<Source> sort(const Source& source, Index items, SortedItems& sorted) {
    const Sorting<Source> sorting = begin(source, items, sorted);
    for_each(device_, items, CountBins<Source>{sorting});
    fill(sorting, items);
    return sorting;
  }

  /// Gives `sorted` a grid that is fitted to where the items are, and returns the part of `region` that they occupy.
  /// An even grid would have `even_bins`. It waits for the device.
  template <class Source>
  Region fit_grid(const Source& source, Index items, const Region& region, Index even_bins, SortedItems& sorted) {
    constexpr int parts = CountOccupancy<Source>::parts;
    const BinGrid layers = cells_over(region, most_layers);
    const BinGrid cells = cells_over(region, most_cells);
    const Index tallies = parts + layers.counts[0] + layers.counts[1] + layers.counts[2];
    const Index buckets = std::min(items, even_bins);  // Items that the source leaves out must not sway the result.
    scratch_.reserve(device_, 0, items);
    tallies_.reserve(device_, "a survey of the atoms", tallies);
    device_.zero(scratch_.binned.data(), buckets * sizeof(int));
    device_.zero(tallies_.data(), tallies * sizeof(Index));
    for_each(device_, items,
             CountOccupancy<Source>{source, layers, cells, scratch_.binned.data(), buckets, tallies_.data(),
                                    tallies_.data() + parts});
    const std::vector<Index> found = download(device_, tallies_.data(), tallies);
    const std::span<const Index> all(found);
    return adopt(occupancy_of(region, all.first(parts), all.subspan(parts), buckets), even_bins, sorted);
  }

 private:
  /// Layers resolve a droplet in a box a thousand times wider, and cells in any box.
  static constexpr int most_layers = 1 << 12;
  static constexpr int most_cells = 1 << 21;

  struct Scratch {
    Buffer<int> counts, bins, places, binned;

    void reserve(Allocator& allocator, Index bin_count, Index items);
  };

  BinGrid cells_over(const Region& region, int most_along_axis) const;
  Occupancy occupancy_of(const Region& region, std::span<const Index> pairs, std::span<const Index> in_layers,
                         Index buckets) const;
  Region adopt(const Occupancy& occupancy, Index even_bins, SortedItems& sorted);

  Device& device_;
  double cell_;
  Scratch scratch_;
  Buffer<Index> tallies_;
};

}  // namespace a2::md
