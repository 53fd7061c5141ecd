// The GPU's histogram of pair distances. A block counts many clusters in shared memory, and adds each bin once.
#include "kernels/device/cuda/combine.cuh"
#include "kernels/md/analysis/pair_histogram.hpp"

namespace a2::md {
namespace {

constexpr int threads = 256;
constexpr int clusters_per_block = 32;
constexpr Index most_shared_counts = 12 << 10;  // The 48 KiB that a block gets without asking.

template <class Real>
__global__ __launch_bounds__(threads, 2) void count_pairs(PackedCoordinates<Real> packed, AtomList list,
                                                          PairHistogram histogram, int shared_counts) {
  extern __shared__ unsigned of_block[];
  for (int n = threadIdx.x; n < shared_counts; n += threads) of_block[n] = 0;
  __syncthreads();
  const int first = blockIdx.x * clusters_per_block;
  const int end = min(first + clusters_per_block, packed.local_clusters());
  for (int cluster = first + threadIdx.x / warp_size; cluster < end; cluster += threads / warp_size) {
    const int i = threadIdx.x % cluster_size;
    if (cluster * cluster_size + i >= packed.atoms) continue;
    const PackedAtom<Real> own = packed.records[cluster * cluster_size + i];
    const AtomEntry* const entries = list.entries_of(cluster);
    const int count = list.counts[cluster].inner;
    for (int n = threadIdx.x % warp_size / cluster_size; n < count; n += warp_size / cluster_size) {
      const PackedAtom<Real> other = packed.records[packed_index_in(entries[n])];
      const int bin = histogram.bin_of(packed.offset(other, own));
      if (bin == PairHistogram::beyond || is_excluded_by(entries[n], i)) continue;
      const Index place = histogram.place_of(own, other, bin);
      if (shared_counts > 0) {
        atomicAdd(of_block + place, 1U);
      } else {
        atomic_increment(histogram.counts + place);
      }
    }
  }
  __syncthreads();
  for (int n = threadIdx.x; n < shared_counts; n += threads) {
    if (of_block[n] > 0) atomicAdd(reinterpret_cast<unsigned long long*>(histogram.counts + n), of_block[n]);
  }
}

}  // namespace

template <class Real>
void count_pairs_on_gpu(Device& gpu, const PackedCoordinates<Real>& packed, const AtomList& list,
                        const PairHistogram& histogram) {
  const Index counts = Index{histogram.types} * histogram.types * histogram.bins;
  const int shared_counts = counts <= most_shared_counts ? static_cast<int>(counts) : 0;
  const LaunchShape shape{dim3(ceil_div(packed.local_clusters(), clusters_per_block)), threads,
                          shared_counts * int{sizeof(unsigned)}};
  launch(count_pairs<Real>, shape, as_cuda(gpu).stream(), packed, list, histogram, shared_counts);
}

template void count_pairs_on_gpu(Device&, const PackedCoordinates<float>&, const AtomList&, const PairHistogram&);
template void count_pairs_on_gpu(Device&, const PackedCoordinates<double>&, const AtomList&, const PairHistogram&);

}  // namespace a2::md
