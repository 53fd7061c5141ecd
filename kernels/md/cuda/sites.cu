// The GPU's kernel for many-body potentials. A warp takes a cluster: all its lanes sift the list, and then eight share
// out the bonds of each atom, which wait in shared memory.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/cuda/pruning.cuh"
#include "kernels/md/many_body/neighbour_sums.hpp"
#include "kernels/md/many_body/site_pass.hpp"

namespace a2::md {
namespace {

constexpr int threads = 64;
constexpr int lanes_per_site = warp_size / cluster_size;

template <class Real>
struct Site {
  std::array<Bond<Real>, most_bonds> bonds;
  std::array<int, most_bonds + 1> indices;  ///< The neighbours' packed indices. The spare one staggers the banks.
};

/// Leaves the vector to each neighbour within the cutoff in its bond's `direction`. Returns how many the atom of this
/// lane has, which may be more than fit.
template <class Real>
__device__ int find_bonds(const PackedCoordinates<Real>& packed, Real cutoff, const ClusterLane& own,
                          Site<Real>* sites) {
  const PackedAtom<Real> origin = packed.records[Index{own.cluster} * cluster_size];
  const ClusterOffsets<Real> offsets = packed.offsets_in(own.cluster);
  std::array<int, cluster_size> counts{};
  for (int n = own.lane; n - own.lane < own.counts.inner; n += warp_size) {
    const AtomEntry entry = n < own.counts.inner ? own.entries[n] : 0;
    const PackedAtom<Real> record = packed.records[packed_index_in(entry)];
    const std::array<Real, 3> offset = packed.offset(record, origin);
#pragma unroll
    for (int i = 0; i < cluster_size; ++i) {
      const auto [x, y, z] = separation_in(offsets, i, offset);
      const bool is_bond = n < own.counts.inner && !is_excluded_by(entry, i) && x * x + y * y + z * z < cutoff * cutoff;
      const unsigned votes = __ballot_sync(whole_warp, is_bond);
      const int j = counts[i] + __popc(votes & ((1U << own.lane) - 1));
      counts[i] += __popc(votes);
      if (!is_bond || j >= most_bonds) continue;
      sites[i].bonds[j].direction = {-x, -y, -z};
      sites[i].bonds[j].type = static_cast<Real>(record.type);
      sites[i].indices[j] = static_cast<int>(packed_index_in(entry));
    }
  }
  int count = 0;
#pragma unroll
  for (int i = 0; i < cluster_size; ++i) count = i == own.lane / lanes_per_site ? counts[i] : count;
  return count;
}

template <class Real, class Result, class Style>
__global__ __launch_bounds__(threads) void sum_sites(const __grid_constant__ SitePass<Real, Result> pass,
                                                     const __grid_constant__ AtomList list, Prunes prunes,
                                                     Real inner_range, const __grid_constant__ Style style,
                                                     double* partials) {
  constexpr int width = SitePass<Real, Result>::width;
  __shared__ Site<Real> sites[threads / lanes_per_site];
  const DisplacementCheck& check = pass.controls->displacement;
  if (check.is_stale) return;
  ClusterLane own(list, pass.packed);
  if (is_due(prunes, check)) prune_and_note(pass.packed, list, inner_range, own);

  const int found = find_bonds(pass.packed, pass.cutoff, own, sites + threadIdx.x / warp_size * cluster_size);
  const int count = min(found, most_bonds);
  const int first = own.lane % lanes_per_site;
  const int atom = own.cluster * cluster_size + own.lane / lanes_per_site;
  const auto centre = static_cast<Real>(pass.packed.records[atom].type);
  Site<Real>& site = sites[threadIdx.x / lanes_per_site];
  __syncwarp();
  for (int j = first; j < count; j += lanes_per_site) site.bonds[j].set_geometry(site.bonds[j].direction);
  __syncwarp();
  for (int j = first; j < count; j += lanes_per_site)
    site.bonds[j].two_body = style.two_body(centre, site.bonds.data(), count, j);
  __syncwarp();

  std::array<Real, width> of_centre{};
  PairSumsOf<Real> sums{};
  bool is_in_range = true;
  for (int j = first; j < count; j += lanes_per_site) {
    const auto shares = bond_shares(pass, style, centre, site.bonds.data(), count, j);
    add_weighted(of_centre, Real{1}, shares.centre);
    sums.energy += shares.sums.energy;
    add_weighted(sums.virial, Real{1}, shares.sums.virial);
#pragma unroll
    for (int column = 0; column < width; ++column)
      is_in_range &= pass.add_to_neighbour(site.indices[j], column, shares.neighbour[column]);
  }

  Result result;
#pragma unroll
  for (int column = 0; column < width; ++column) {
#pragma unroll
    for (int apart = 1; apart < lanes_per_site; apart *= 2)
      of_centre[column] += __shfl_xor_sync(whole_warp, of_centre[column], apart);
    result[column] = of_centre[column];
  }
  is_in_range = (__ballot_sync(whole_warp, !is_in_range) >> (own.lane - first) & ((1U << lanes_per_site) - 1)) == 0;
  if (first == 0 && own.has_cluster && atom < pass.packed.atoms) pass.set_centre(atom, result, found, is_in_range);

  if (partials == nullptr) return;
  PairSums of_lane{sums.energy, {}, 0};
  add_weighted(of_lane.virial, 1.0, sums.virial);
  leave_partials<threads>(Combine::sum, as_doubles(of_lane), partials);
}

}  // namespace

template <class Real, class Result>
void sum_sites_on_gpu(Device& device, const SitePass<Real, Result>& pass, const AtomList& list, Prunes prunes,
                      Real inner_range, const ManyBodyStyle<Real>& style) {
  CudaDevice& gpu = as_cuda(device);
  AtomList by_warps = list;
  by_warps.lanes = warp_size;
  const LaunchShape shape = ClusterLane::launch_shape(by_warps, pass.packed, threads);
  auto* const partials =
      pass.sums != nullptr ? static_cast<double*>(gpu.scratch(shape.blocks.x * sizeof(PairSums))) : nullptr;
  std::visit(
      [&]<class Style>(const Style& chosen) {
        launch(sum_sites<Real, Result, Style>, shape, gpu.stream(), pass, by_warps, prunes, inner_range, chosen,
               partials);
      },
      style);
  if (pass.sums == nullptr) return;
  combine_partials(gpu.stream(), Combine::sum, partials, shape.blocks.x, reinterpret_cast<double*>(pass.sums),
                   std::tuple_size_v<DoublesOf<PairSums>>);
}

template void sum_sites_on_gpu(Device&, const SitePass<float, Xyz>&, const AtomList&, Prunes, float,
                               const ManyBodyStyle<float>&);
template void sum_sites_on_gpu(Device&, const SitePass<double, Xyz>&, const AtomList&, Prunes, double,
                               const ManyBodyStyle<double>&);
template void sum_sites_on_gpu(Device&, const SitePass<float, Tally>&, const AtomList&, Prunes, float,
                               const ManyBodyStyle<float>&);
template void sum_sites_on_gpu(Device&, const SitePass<double, Tally>&, const AtomList&, Prunes, double,
                               const ManyBodyStyle<double>&);

}  // namespace a2::md

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::ReturnGhostSums<Xyz>&);
template void for_each_on_gpu(Device&, Index, const md::ReturnGhostSums<md::Tally>&);
template void for_each_on_gpu(Device&, Index, const md::AddReturnedSums<Xyz>&);
template void for_each_on_gpu(Device&, Index, const md::AddReturnedSums<md::Tally>&);
template void for_each_on_gpu(Device&, Index, const md::TakeNeighbourSums<Xyz>&);
template void for_each_on_gpu(Device&, Index, const md::TakeNeighbourSums<md::Tally>&);

}  // namespace a2
