// How a CPU builds and prunes its neighbour lists. Neither branches on a single entry, which could not be
// predicted.
#include <vector>

#include "kernels/md/cpu/cluster_neighbours.hpp"
#include "kernels/md/neighbours/pruning.hpp"
#include "kernels/md/neighbours/search.hpp"

namespace a2::md {
namespace {

/// The end of a run of entries, to which those that are kept are appended without a branch.
struct Appender {
  int* end;

  A2_FORMULA void offer(int entry, bool is_kept) {
    *end = entry;
    end += static_cast<int>(is_kept);
  }
};

/// Calls `visit(entry, is_within)` for each of `count` entries, and the spare ones that fill their last vector.
/// `is_within` has a flag for each of the ranges.
template <class Real, std::size_t ranges, class Visit>
A2_FORMULA void test_ranges(const PackedCoordinates<Real>& packed, Index cluster, const int* entries, int count,
                            const std::array<Real, ranges>& range, const Visit& visit) {
  using V = Lanes<Real>;
  constexpr int per_round = std::max(V::count, cluster_size);
  ClusterNeighbours<Real> near(packed, cluster, entries);
  DistanceToCluster<Real> distance(near.atoms());
  auto next = near.load(0);  // An iteration ahead, as in `for_each_vector`.
  for (int first = 0; first < count * cluster_size; first += per_round) {
    std::array<unsigned, ranges> lanes_within{};
    for (int n = 0; n < per_round; n += V::count) {
      V least = distance.squared(std::exchange(next, near.load(first + n + V::count)).offset);
      for (std::size_t r = 0; r < ranges; ++r) lanes_within[r] |= V::bits_of(least < range[r] * range[r]);
    }
#pragma GCC unroll 4
    for (int c = 0; c < per_round / cluster_size; ++c) {
      std::array<bool, ranges> is_within;
      for (std::size_t r = 0; r < ranges; ++r)
        is_within[r] = (lanes_within[r] & Transposition<Real>::lanes_of(c * cluster_size, cluster_size)) != 0;
      visit(entries[first / cluster_size + c], is_within);
    }
  }
}

template <bool is_first, class Real>
__attribute__((flatten)) void prune(const Pruning<Real> pruning) {
  const PackedCoordinates<Real> packed = pruning.packed.unscaled();
  std::vector<int> scratch;
  for (Index cluster = 0; cluster < pruning.packed.local_clusters(); ++cluster) {
    Layers& counts = pruning.list.counts[cluster];
    if (counts.outer == 0) continue;
    const int fixed = is_first ? counts.masked : counts.core;
    int* const entries = pruning.list.entries_of(cluster);
    const int count = counts.outer - fixed;
    const Index room = count + spare_entries + 1;
    if (std::ssize(scratch) < 2 * room) scratch.resize(2 * room);
    Appender core{entries + fixed};
    Appender inner{is_first ? &scratch[room] : core.end};
    Appender outer{scratch.data()};
    if constexpr (is_first) {
      const std::array ranges{pruning.core, pruning.inner, pruning.outer};
      test_ranges(packed, cluster, core.end, count, ranges, [&](int entry, std::array<bool, 3> is_within) {
        const auto [in_core, in_inner, in_outer] = is_within;
        core.offer(entry, in_core);
        inner.offer(entry, in_inner != in_core);
        outer.offer(entry, in_outer != in_inner);
      });
      counts.core = static_cast<int>(core.end - entries);
      inner.end = std::copy(&scratch[room], inner.end, core.end);
    } else {
      test_ranges(packed, cluster, core.end, count, std::array{pruning.inner}, [&](int entry, auto is_within) {
        inner.offer(entry, is_within[0]);
        outer.offer(entry, !is_within[0]);
      });
    }
    counts.inner = static_cast<int>(inner.end - entries);
    outer.end = std::copy(scratch.data(), outer.end, inner.end);
    if constexpr (is_first) {
      counts.outer = static_cast<int>(outer.end - entries);
      std::fill_n(outer.end, spare_entries, pruning.packed.empty_cluster());
    }
  }
}

/// `are_even` lets the compiler drop the tests for fitted bins from the innermost loop.
template <bool are_even>
__attribute__((flatten, noinline)) Index search_bins(Search given, const PairList list, Index capacity) {
  if constexpr (are_even) given.own.grid.edges = given.ghosts.grid.edges = {};
  const Search search = given;
  constexpr int batch = 8;  // Most runs are shorter, and a vector loop reads no further past a list's end.
  const simd::CappedTag<int, batch> tag;
  const auto steps = simd::Iota(tag, 0);
  const int clusters = PackedLayout::clusters_for(search.atoms.count);
  Index end = 0;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    const Index begin = list.offsets[cluster] = end;
    search.around(cluster, [&](int first, int count) {
      for (int done = 0; done < count && end + done + batch <= capacity; done += static_cast<int>(simd::Lanes(tag)))
        simd::StoreU(simd::Add(simd::Set(tag, first + done), steps), tag, list.entries + end + done);
      end += count;
    });
    list.counts[cluster] = {.masked = 0, .core = 0, .inner = 0, .outer = static_cast<int>(end - begin)};
    if (end == begin) continue;
    if (end + spare_entries + batch <= capacity)
      std::fill_n(list.entries + end, spare_entries + batch, PackedLayout{search.atoms.count, 0}.empty_cluster());
    end += spare_entries;
  }
  return end + batch;
}

}  // namespace

Index search_on_cpu(Search search, PairList list, Index capacity) {
  const bool are_even = search.own.grid.is_even() && search.ghosts.grid.is_even();
  return are_even ? search_bins<true>(search, list, capacity) : search_bins<false>(search, list, capacity);
}

template <class Real>
void prune_on_cpu(const Pruning<Real>& pruning) {
  pruning.is_first ? prune<true>(pruning) : prune<false>(pruning);
}

template void prune_on_cpu(const Pruning<float>&);
template void prune_on_cpu(const Pruning<double>&);

}  // namespace a2::md
