// The GPU's dynamic pruning. It runs at the start of a pair kernel, which spares a launch on every step and finds the
// atoms in L1. All lanes of a warp loop and vote together, whichever clusters they have.
#pragma once

#include "kernels/md/cuda/cluster_lanes.cuh"
#include "kernels/md/neighbours/pruning.hpp"

namespace a2::md {

/// Copies the near part of a cluster's shell to the end of its core, and returns where the inner layer now ends.
template <class Real>
__device__ int prune_cluster(const PackedCoordinates<Real>& scaled, const ClusterLane& own, int lanes, Real range) {
  constexpr int batch = sizeof(Real) == sizeof(float) ? 4 : 2;  // The loads that a lane has in flight.
  const PackedCoordinates<Real> packed = scaled.unscaled();
  const PackedAtom<Real> origin = packed.records[Index{own.cluster} * cluster_size];
  const DistanceToCluster<Real> distance(packed.offsets_in(own.cluster));

  const unsigned in_warp = threadIdx.x % warp_size;
  const unsigned of_cluster = whole_warp >> (warp_size - lanes) << (in_warp - own.lane);
  const unsigned before = of_cluster & ((1U << in_warp) - 1);
  const AtomEntry* const shell = own.entries + own.counts.outer;
  const int count = own.counts.outer - own.counts.core;
  int inner = own.counts.core;
#pragma unroll 1
  for (int first = own.lane; __any_sync(whole_warp, first < count); first += batch * lanes) {
    AtomEntry entries[batch];
    PackedAtom<Real> atoms[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) entries[b] = first + b * lanes < count ? shell[first + b * lanes] : 0;
#pragma unroll
    for (int b = 0; b < batch; ++b) atoms[b] = packed.records[entries[b]];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Real r2 = distance.squared(packed.offset(atoms[b], origin));
      const bool is_kept = first + b * lanes < count && r2 < range * range;
      const unsigned kept = __ballot_sync(whole_warp, is_kept);
      if (is_kept) own.entries[inner + __popc(kept & before)] = entries[b];
      inner += __popc(kept & of_cluster);
    }
  }
  __syncwarp();  // Each lane goes on to read entries that others wrote.
  return inner;
}

/// Prunes a cluster's list, for this lane and for later passes.
template <class Real>
__device__ void prune_and_note(const PackedCoordinates<Real>& packed, const AtomList& list, Real range,
                               ClusterLane& own) {
  own.counts.inner = prune_cluster(packed, own, list.lanes, range);
  if (own.lane == 0 && own.has_cluster) list.counts[own.cluster].inner = own.counts.inner;
}

}  // namespace a2::md
