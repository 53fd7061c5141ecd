// How the kernels over an `AtomList` deal its clusters to groups of lanes.
#pragma once

#include "kernels/device/cuda/combine.cuh"
#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/neighbours/atom_list.hpp"

namespace a2::md {

inline constexpr unsigned whole_warp = ~0U;

/// One thread's place among the lanes of a cluster. Threads past the last cluster get that one with no entries, so that
/// every lane of a warp can take part in its votes and shuffles.
struct ClusterLane {
  int lane;
  int cluster;
  bool has_cluster;
  Layers counts;
  AtomEntry* entries;

  __device__ ClusterLane(const AtomList& list, const PackedLayout& layout) {
    lane = static_cast<int>(threadIdx.x) & (list.lanes - 1);
    cluster = static_cast<int>(item_of_thread() >> (__ffs(list.lanes) - 1));
    has_cluster = cluster < layout.local_clusters();
    if (!has_cluster) cluster = layout.local_clusters() - 1;
    const Layers listed = list.counts[cluster];
    counts = has_cluster ? listed : Layers{};
    entries = list.entries_of(cluster);
  }

  static LaunchShape launch_shape(const AtomList& list, const PackedLayout& layout, int threads) {
    return thread_per_item(Index{layout.local_clusters()} * list.lanes, threads);
  }
};

}  // namespace a2::md
