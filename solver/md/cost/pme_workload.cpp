#include "solver/md/cost/pme_workload.hpp"

#include "kernels/fft/work_area.hpp"
#include "solver/md/pme/pme_halos.hpp"
#include "solver/md/pme/pme_poisson.hpp"

namespace a2::md {
namespace {

template <class T>
double bytes_of(const Buffer<T>& buffer) {
  return static_cast<double>(buffer.bytes());
}

/// The costs of a `Pme` whose grid holds `Real`s.
template <class Real>
class PmeCosts {
 public:
  PmeCosts(const PmePlan& pme, Range owners)
      : slabs_{pme.ewald.points, owners}, grids_(pme.ewald, pme.bricks, pme.margin), ranks_(pme.bricks.size()) {
    for (int rank = 0; rank < owners.end; ++rank) halos_.emplace_back(grids_, slabs_, pme.bricks, rank);
  }

  /// The memory of the first slab, which is the largest, with the most copies that any slab has.
  double bytes(MemoryTally::On processor) const {
    MemoryTally tally(processor);
    const SlabBuffers<Real> slab(tally, slabs_, 0);
    const HaloBuffers<Real> halos(tally, grids_, largest_halos(), ranks_);
    return tally.bytes() + (tally.is_gpu() ? work_area_bytes() : 0);
  }

  /// Spreading is bound by its atomic sums, of which L2 does one sector's in the time of 140 instructions.
  std::vector<PmeKernel> kernels(double atoms) const {
    MemoryTally tally(MemoryTally::On::gpu);
    const SlabBuffers<Real> buffers(tally, slabs_, 0);
    const double slab = bytes_of(buffers.slab);
    const double points = slab / sizeof(Real);
    const double plane_modes = bytes_of(buffers.plane_modes);
    const double lines = slabs_.transposes() ? bytes_of(buffers.lines) : plane_modes;
    const double local_grid = sizeof(Real) * static_cast<double>(grids_.values());
    const double copies = sizeof(Real) * static_cast<double>(largest_halos().copies);
    const int order = grids_.order();
    const double sectors = order * order * (1 + (order - 1.0) * sizeof(Real) / 32);
    return {{1, 1, local_grid, 0},  // Clearing the local grid
            {1, 1.3, 48 * atoms + local_grid, 140 * sectors * atoms},
            {2, 2.2, copies + slab, 130 * points},  // The halo reduction and fill
            {4, 2.5, plane_modes, 0},               // cuFFT's passes over planes, partly in L2
            {2, 2.5, lines, 0},
            {2, 1.1, lines / 2, 0},          // The influence function and its product
            {2, 2, lines / 2, 25 * points},  // The virial, or at reports the energy
            {slabs_.transposes() ? 2.0 : 0, 1, plane_modes, 80 * points},
            {1, 1.6, 96 * atoms + local_grid, atoms * spline_lanes(order) * (60 + 5 * order * order)}};
  }

  void add_transfers(const method::Layout& layout, const PmeExchanges& exchanges, method::Workload& workload) const {
    if (ranks_ > 1) add_halo_exchanges(layout, exchanges, workload);
    if (slabs_.transposes()) workload.transfers.push_back(transposes(layout, exchanges));
  }

 private:
  const PmeHalos& largest_halos() const { return *std::ranges::max_element(halos_, {}, &PmeHalos::copies); }
  double row_of_modes_bytes() const { return sizeof(GridMode<Real>) * modes_in_row(slabs_.points[0]); }

  /// The bound on cuFFT's work area, which the transforms of planes and of lines share.
  double work_area_bytes() const {
    const auto [nx, ny, nz] = slabs_.points;
    return std::max(fft::fft_work_area_bytes(row_of_modes_bytes() * ny, slabs_.per_rank(2)),
                    fft::fft_work_area_bytes(sizeof(GridMode<Real>) * nz, slabs_.per_rank(1) * modes_in_row(nx)));
  }

  void add_halo_exchanges(const method::Layout& layout, const PmeExchanges& exchanges,
                          method::Workload& workload) const {
    method::Transfer to_slabs(layout, exchanges.times, exchanges.hiding_share / 4);
    method::Transfer to_local_grids = to_slabs;
    for (int owner = 0; owner < slabs_.owners.end; ++owner) {
      for (const auto& [peer, values] : halos_[owner].received) {
        to_slabs.send(peer, owner, sizeof(Real) * values.size());
        to_local_grids.send(owner, peer, sizeof(Real) * values.size());
      }
    }
    workload.transfers.insert(workload.transfers.end(), {to_slabs, to_local_grids});
  }

  method::Transfer transposes(const method::Layout& layout, const PmeExchanges& exchanges) const {
    method::Transfer transfer(layout, 2 * exchanges.times, exchanges.hiding_share / 2);
    for (int from = 0; from < slabs_.owners.end; ++from) {
      for (int to = 0; to < slabs_.owners.end; ++to)
        transfer.send(from, to, row_of_modes_bytes() * slabs_.planes(from).size() * slabs_.rows(to).size());
    }
    return transfer;
  }

  PmeSlabs slabs_;
  LocalGrids grids_;
  int ranks_;
  std::vector<PmeHalos> halos_;  ///< The halos of each slab's owner.
};

}  // namespace

double pme_bytes(const PmePlan& pme, int island, MemoryTally::On processor) {
  if (pme.is_mixed) return PmeCosts<float>(pme, {0, island}).bytes(processor);
  return PmeCosts<double>(pme, {0, island}).bytes(processor);
}

std::vector<PmeKernel> pme_kernels(const PmePlan& pme, double atoms, const method::Layout& layout) {
  if (pme.is_mixed) return PmeCosts<float>(pme, layout.ranks_on(0)).kernels(atoms);
  return PmeCosts<double>(pme, layout.ranks_on(0)).kernels(atoms);
}

void add_pme_transfers(const PmePlan& pme, const method::Layout& layout, const PmeExchanges& exchanges,
                       method::Workload& workload) {
  if (pme.is_mixed) return PmeCosts<float>(pme, layout.ranks_on(0)).add_transfers(layout, exchanges, workload);
  PmeCosts<double>(pme, layout.ranks_on(0)).add_transfers(layout, exchanges, workload);
}

}  // namespace a2::md
