// The GPU's neighbour search. A warp takes a cluster: its lanes share out the stacks of bins around it, and then the
// atoms in those. It gathers the entries in shared memory, since only their number tells it where they go.
#include "kernels/device/cuda/combine.cuh"
#include "kernels/md/neighbours/gpu_search.hpp"

namespace a2::md {
namespace {

constexpr int threads = 128;
constexpr int warps = threads / warp_size;
constexpr unsigned whole_warp = ~0U;
constexpr int staged_masked = 96;
constexpr int staged_per_lane = 40;  // Of `AtomList::lanes`, which follow the lists' length.

__device__ int lane_of_thread() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ int votes_below(unsigned votes) { return __popc(votes & ((1U << lane_of_thread()) - 1)); }

/// The candidates in a run of atoms are numbered on from those of the runs before it.
struct alignas(8) NumberedRun {
  int end;    ///< One past its last candidate's number.
  int shift;  ///< A candidate's packed index, less its number.
};

/// A warp's bounds are needed only between its loops over candidates, so they wait here and leave those the registers.
__device__ ClusterBounds& bounds_of_warp() {
  __shared__ ClusterBounds of_warps[warps];
  return of_warps[threadIdx.x / warp_size];
}

/// Calls `visit(index, record, is_candidate)` in all lanes together, for the atoms of a grid that are near the warp's
/// bounds. Each record is loaded a round ahead.
template <class Real, class Visit>
__device__ __forceinline__ void for_each_candidate(const Search& search, const Binned& binned,
                                                   const PackedAtom<Real>* records, const Visit& visit) {
  __shared__ NumberedRun runs_of_warps[warps][warp_size];
  NumberedRun* const runs = runs_of_warps[threadIdx.x / warp_size];
  const int lane = lane_of_thread();
  const int first_index = binned.first_cluster * cluster_size;
  for (int first = 0, count = 1; first < count; first += warp_size) {
    const NearStacks stacks = search.stacks_near(binned, bounds_of_warp().low, bounds_of_warp().high);
    count = stacks.count();
    const ItemRun own = first + lane < count ? stacks.run(first + lane) : ItemRun{};
    const unsigned filled = __ballot_sync(whole_warp, own.end > own.begin);
    if (filled == 0) continue;
    int end = own.end - own.begin;
#pragma unroll
    for (int reach = 1; reach < warp_size; reach *= 2) {
      const int before = __shfl_up_sync(whole_warp, end, reach);
      if (lane >= reach) end += before;
    }
    const int total = __shfl_sync(whole_warp, end, warp_size - 1);
    if (own.end > own.begin) runs[votes_below(filled)] = {end, first_index + own.end - end};
    __syncwarp();
    const NumberedRun* next = runs;
    NumberedRun run = *next;
    const auto index_of = [&](int number) {
      const int clamped = min(number, total - 1);
      while (clamped >= run.end) run = *++next;
      return clamped + run.shift;
    };
    int ahead = index_of(lane);
    PackedAtom<Real> record_ahead = records[ahead];
    for (int number = lane; number - lane < total; number += warp_size) {
      const int index = ahead;
      const PackedAtom<Real> record = record_ahead;
      record_ahead = records[ahead = index_of(number + warp_size)];
      visit(index, record, number < total);
    }
    __syncwarp();
  }
}

/// The bonded partners that a cluster's atoms exclude. Each lane looks after some slots of one atom.
class Exclusions {
 public:
  __device__ Exclusions(const BondedView& bonded, Index cluster)
      : bonded_(bonded), atom_(cluster * cluster_size + lane_of_thread() % cluster_size) {
    if (bonded.partner_indices == nullptr || atom_ >= bonded.atoms().count) return;
    const TopologyTemplate& own = bonded.template_of(atom_);
    partners_ = bonded.partners + own.first_partner;
    slots_ = own.partners;
  }

  /// Calls `visit(packed index)` for this lane's share of the partners.
  template <class Visit>
  __device__ void for_each_own(const Visit& visit) const {
    for (int slot = 1 + lane_of_thread() / cluster_size; slot < slots_; slot += warp_size / cluster_size) {
      const int partner = bonded_.partner_index(atom_, slot);
      if (partners_[slot].is_excluded && partner != BondedView::absent) visit(partner);
    }
  }

  /// A bit for each atom of the cluster that excludes this lane's `index`. Only those that `may_be` are looked up.
  __device__ unsigned mask_of(int index, bool may_be) const {
    unsigned mask = 0;
    for (unsigned asking = __ballot_sync(whole_warp, may_be); asking != 0; asking &= asking - 1) {
      const int asker = __ffs(static_cast<int>(asking)) - 1;
      const int asked = __shfl_sync(whole_warp, index, asker);
      bool is_partner = false;
      for_each_own([&](int partner) { is_partner |= partner == asked; });
      unsigned votes = __ballot_sync(whole_warp, is_partner);
#pragma unroll
      for (int half = warp_size / 2; half >= cluster_size; half /= 2) votes |= votes >> half;
      if (lane_of_thread() == asker) mask = votes & ((1U << cluster_size) - 1);
    }
    return mask;
  }

 private:
  const BondedView& bonded_;
  Index atom_;
  const BondedPartner* partners_ = nullptr;
  int slots_ = 0;
};

/// Room for a cluster's entries. The core fills `rest` upwards from its start, and the shell downwards from its end.
struct Destination {
  AtomEntry* masked;
  int masked_room;
  AtomEntry* rest;
  int rest_room;
};

struct Found {
  int masked = 0, core = 0, shell = 0;

  __device__ bool fits(const Destination& to) const { return masked <= to.masked_room && core + shell <= to.rest_room; }
};

template <class Real>
class ClusterSearch {
 public:
  __device__ ClusterSearch(const Search& search, const BondedView& bonded, const Pruning<Real, AtomList>& pruning,
                           Index cluster)
      : search_(search),
        pruning_(pruning),
        packed_(pruning.packed.unscaled()),
        first_atom_(static_cast<int>(cluster) * cluster_size),
        origin_(packed_.records[first_atom_]),
        distance_(packed_.offsets_in(cluster)),
        exclusions_(bonded, cluster) {
    if (bonded.partner_indices == nullptr) return;
    const Real slack = pruning.outer * pruning.outer / 256;  // Far more than rounding.
    exclusions_.for_each_own(
        [&](int partner) { reach_ = max(reach_, squared_distance(packed_.records[partner]) + slack); });
#pragma unroll
    for (int apart = warp_size / 2; apart > 0; apart /= 2)
      reach_ = max(reach_, __shfl_xor_sync(whole_warp, reach_, apart));
  }

  /// Counts the entries, and writes them for as long as they fit.
  __device__ __forceinline__ Found collect(const Destination& to) const {
    Found found;
    const auto sort = [&](int index, const PackedAtom<Real>& record, bool is_candidate) {
      const Real r2 = squared_distance(record);
      bool is_listed = is_candidate && r2 < pruning_.outer * pruning_.outer;
      const auto place_in_cluster = static_cast<unsigned>(index - first_atom_);
      if (__any_sync(whole_warp, is_listed && (place_in_cluster < cluster_size || r2 < reach_))) {
        unsigned mask = exclusions_.mask_of(index, is_listed && r2 < reach_);
        if (is_listed && place_in_cluster < cluster_size) mask |= 1U << place_in_cluster;
        const unsigned masked = __ballot_sync(whole_warp, mask != 0);
        const int place = found.masked + votes_below(masked);
        if (mask != 0 && place < to.masked_room) to.masked[place] = index | mask << bits_of_packed_index;
        found.masked += __popc(masked);
        is_listed = is_listed && mask == 0;
      }
      const bool is_core = r2 < pruning_.core * pruning_.core;
      const unsigned core = __ballot_sync(whole_warp, is_listed && is_core);
      const unsigned shell = __ballot_sync(whole_warp, is_listed && !is_core);
      const int in_layer = (is_core ? found.core : found.shell) + votes_below(is_core ? core : shell);
      found.core += __popc(core);
      found.shell += __popc(shell);
      if (is_listed && found.core + found.shell <= to.rest_room)
        to.rest[is_core ? in_layer : to.rest_room - 1 - in_layer] = index;
    };
    search_.for_each_grid(bounds_of_warp(),
                          [&](const Binned& binned) { for_each_candidate(search_, binned, packed_.records, sort); });
    return found;
  }

 private:
  __device__ Real squared_distance(const PackedAtom<Real>& record) const {
    return distance_.squared(packed_.offset(record, origin_));
  }

  const Search& search_;
  const Pruning<Real, AtomList>& pruning_;
  PackedCoordinates<Real> packed_;
  int first_atom_;
  PackedAtom<Real> origin_;
  DistanceToCluster<Real> distance_;
  Exclusions exclusions_;
  Real reach_ = std::numeric_limits<Real>::lowest();  ///< The squared distance within which an atom may be excluded.
};

__device__ void copy_in_warp(AtomEntry* to, const AtomEntry* from, int count) {
#pragma unroll 1
  for (int n = lane_of_thread(); n < count; n += warp_size) to[n] = from[n];
}

template <class Real>
__global__ __launch_bounds__(threads, sizeof(Real) == sizeof(float) ? 6 : 3) void search_around_clusters(
    const __grid_constant__ Search search, const __grid_constant__ BondedView bonded,
    const __grid_constant__ Pruning<Real, AtomList> pruning, EntryPool pool) {
  extern __shared__ AtomEntry stages[];
  const Index cluster = item_of_thread() / warp_size;
  if (cluster >= pruning.packed.local_clusters()) return;
  const AtomList& list = pruning.list;
  const int staged_rest = staged_per_lane * list.lanes;
  AtomEntry* const stage = stages + threadIdx.x / warp_size * (staged_masked + staged_rest);
  const Destination staged{stage, staged_masked, stage + staged_masked, staged_rest};

  if (lane_of_thread() < 3) search.bound(cluster, lane_of_thread(), bounds_of_warp());
  const ClusterSearch<Real> around(search, bonded, pruning, cluster);
  __syncwarp();
  const Found found = around.collect(staged);
  const int core = found.masked + found.core;
  const Layers counts{found.masked, core, core, core + found.shell};
  const int room = AtomList::room_for(counts);

  constexpr int sector = 32 / sizeof(AtomEntry);
  unsigned long long offset = 0;
  if (lane_of_thread() == 0 && room > 0)
    offset = atomicAdd(reinterpret_cast<unsigned long long*>(pool.taken), (room + sector - 1) / sector * sector);
  offset = __shfl_sync(whole_warp, offset, 0);
  const bool has_room = static_cast<Index>(offset) + room <= pool.capacity;
  if (lane_of_thread() == 0) {
    list.offsets[cluster] = has_room ? static_cast<Index>(offset) : 0;
    list.counts[cluster] = has_room ? counts : Layers{};
  }
  if (!has_room) return;

  AtomEntry* const entries = list.entries + offset;
  if (!found.fits(staged)) {
    around.collect({entries, found.masked, entries + found.masked, room - found.masked});
    return;
  }
  __syncwarp();
  copy_in_warp(entries, staged.masked, found.masked);
  copy_in_warp(entries + found.masked, staged.rest, found.core);
  copy_in_warp(entries + counts.outer, staged.rest + staged_rest - found.shell, found.shell);
}

}  // namespace

template <class Real>
void search_on_gpu(Device& gpu, const Search& search, const BondedView& bonded, const Pruning<Real, AtomList>& pruning,
                   EntryPool pool) {
  LaunchShape shape = thread_per_item(Index{pruning.packed.local_clusters()} * warp_size, threads);
  shape.shared_bytes = warps * (staged_masked + staged_per_lane * pruning.list.lanes) * int{sizeof(AtomEntry)};
  launch(search_around_clusters<Real>, shape, as_cuda(gpu).stream(), search, bonded, pruning, pool);
}

template void search_on_gpu(Device&, const Search&, const BondedView&, const Pruning<float, AtomList>&, EntryPool);
template void search_on_gpu(Device&, const Search&, const BondedView&, const Pruning<double, AtomList>&, EntryPool);

}  // namespace a2::md
