// Picks each atom's own neighbours out of a CPU's list by clusters.
#pragma once

#include "kernels/md/cpu/cluster_neighbours.hpp"
#include "kernels/md/cpu/verlet_list.hpp"

namespace a2::md {

/// The room that `find_neighbours` needs for each atom of a cluster with so many entries.
template <class Real>
Index room_for_neighbours(Index entries) {
  return round_up(entries * cluster_size, Lanes<Real>::count) + Lanes<Real>::count;
}

/// Leaves the neighbours within `pruning.inner` of a cluster's atom i at `found + i * pitch`, and returns how many each
/// atom has.
template <class Real>
__attribute__((flatten)) std::array<int, cluster_size> find_neighbours(const Pruning<Real>& pruning, Index cluster,
                                                                       RowStart* found, Index pitch) {
  using V = Lanes<Real>;
  const simd::RebindToUnsigned<typename V::Tag> integers;
  const simd::Rebind<RowStart, typename V::Tag> row_starts;
  constexpr int per_block = 16 / sizeof(Real);
  const PairList& list = pruning.list;
  const PackedCoordinates<Real> unscaled = pruning.packed.unscaled();
  ClusterNeighbours<Real> listed(unscaled, cluster, list.entries_of(cluster));
  V range2 = pruning.inner * pruning.inner;
  std::array<int, cluster_size> counts{};
  const auto load = [&](int n) __attribute__((always_inline)) { return listed.load(n); };
  const auto keep_near = [&](int n, const NeighbourLanes<V>& loaded, auto has_exclusions)
      __attribute__((always_inline)) {
    const auto block_of = [&](auto tag, int block) {
      return simd::Add(simd::Set(tag, listed.packed_index(n, block * per_block)), simd::Iota(tag, 0));
    };
    auto in_lanes = simd::ShiftLeft<2>(Transposition<Real>::arrange(from_blocks(integers, block_of)));
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      auto is_near = squared(listed.separation(i, loaded)) < range2;
      if constexpr (has_exclusions) {
        const unsigned earlier_in_cluster = list.is_half && n < i ? (1U << (i - n)) - 1 : 0;
        const unsigned left_out = list.exclusion_mask_of(cluster).from(i, n) | earlier_in_cluster;
        is_near = simd::AndNot(Transposition<Real>::mask_of(left_out), is_near);
      }
      auto compressed = simd::Compress(in_lanes, simd::RebindMask(integers, is_near));
      if constexpr (std::is_same_v<Real, float>) {
        simd::StoreU(compressed, row_starts, found + i * pitch + counts[i]);
      } else {
        simd::StoreU(simd::TruncateTo(row_starts, compressed), row_starts, found + i * pitch + counts[i]);
      }
      counts[i] += static_cast<int>(simd::CountTrue(typename V::Tag(), is_near));
    }
  };
  for_each_vector<Real>(list.counts[cluster], load, keep_near);
  return counts;
}

}  // namespace a2::md
