// The GPU's dynamic pruning. All lanes of a warp loop and vote together, whichever clusters they have.
#include "kernels/md/cuda/cluster_lanes.cuh"
#include "kernels/md/neighbours/pruning.hpp"

namespace a2::md {
namespace {

constexpr int threads = 128;
constexpr int batch = 4;  // The loads that a lane has in flight.

template <class Real>
__global__ __launch_bounds__(threads) void prune(Pruning<Real, AtomList> pruning) {
  if (pruning.displacement->is_stale || !(pruning.is_first || pruning.displacement->must_prune)) return;
  const PackedCoordinates<Real> packed = pruning.packed.unscaled();
  const ClusterLane own(pruning.list, packed);
  const int shell = own.counts.outer - own.counts.core;
  if (!__any_sync(whole_warp, shell > 0)) return;
  const PackedAtom<Real> origin = packed.records[Index{own.cluster} * cluster_size];
  const DistanceToCluster<Real> distance(packed.offsets_in(own.cluster));

  const int lanes = pruning.list.lanes;
  const unsigned in_warp = threadIdx.x % warp_size;
  const unsigned of_cluster = whole_warp >> (warp_size - lanes) << (in_warp - own.lane);
  const unsigned before = of_cluster & ((1U << in_warp) - 1);
  const AtomEntry* const candidates = own.entries + own.counts.outer;
  int inner = own.counts.core;
  for (int first = own.lane; __any_sync(whole_warp, first < shell); first += batch * lanes) {
    AtomEntry entries[batch];
    PackedAtom<Real> atoms[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) entries[b] = first + b * lanes < shell ? __ldg(candidates + first + b * lanes) : 0;
#pragma unroll
    for (int b = 0; b < batch; ++b) atoms[b] = packed.records[entries[b]];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Real r2 = distance.squared(packed.offset(atoms[b], origin));
      const bool is_kept = first + b * lanes < shell && r2 < pruning.inner * pruning.inner;
      const unsigned kept = __ballot_sync(whole_warp, is_kept);
      if (is_kept) own.entries[inner + __popc(kept & before)] = entries[b];
      inner += __popc(kept & of_cluster);
    }
  }
  if (own.lane == 0 && own.has_cluster) pruning.list.counts[own.cluster].inner = inner;
}

}  // namespace

template <class Real>
void prune_on_gpu(Device& gpu, const Pruning<Real, AtomList>& pruning) {
  launch(prune<Real>, ClusterLane::launch_shape(pruning.list, pruning.packed, threads), as_cuda(gpu).stream(), pruning);
}

template void prune_on_gpu(Device&, const Pruning<float, AtomList>&);
template void prune_on_gpu(Device&, const Pruning<double, AtomList>&);

}  // namespace a2::md
