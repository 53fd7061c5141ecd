// The messages and arrays of PME's halo exchange, between the local grids and the slabs.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/md/pme/halo_reduction.hpp"
#include "solver/md/pme/pme_layout.hpp"

namespace a2::md {

/// Consecutive planes of a local grid, which travel as one message.
struct HaloPlanes {
  int peer;
  Range values;  ///< Where the planes lie in this rank's array.
};

/// One rank's part in the halo reduction. The halo fill sends the same messages the other way.
///
/// A slab's copies are stored as [brick along y][brick along x][plane], with those planes of a stack of local grids
/// that lie in the slab. So a lone rank's copies are just its local grid.
struct PmeHalos {
  PmeHalos(const LocalGrids& grids, const PmeSlabs& slabs, const Bricks& bricks, int rank);

  std::vector<HaloPlanes> sent;      ///< The parts of this rank's local grid, with the owners of their slabs.
  std::vector<HaloPlanes> received;  ///< The parts of this rank's copies, with the ranks whose local grids they copy.
  Index copies = 0;                  ///< The length of the array of copies.
  std::array<std::vector<CopySegment>, 3> segments;  ///< Where the copies of the slab's points are, by axis.
};

/// The offsets of a `CopyTable` for an axis of a slab, and the length of its rows. `pitch` is the copies' along it.
std::pair<std::vector<Index>, int> tabulate_copies(const std::vector<CopySegment>& segments, int points, Index pitch);

/// The arrays at the two ends of a rank's halo exchange.
template <class Real>
struct HaloBuffers {
  HaloBuffers() = default;
  HaloBuffers(Allocator& allocator, const LocalGrids& grids, const PmeHalos& halos, int ranks)
      : local_grid(allocator, "PME's local grid", grids.values() + spline_lanes(grids.order()),
                   ranks > 1 ? Placement::exchanged : Placement::device),
        copies(allocator, "PME's halos", ranks > 1 ? halos.copies : 0, Placement::exchanged) {}

  Buffer<Real> local_grid;
  Buffer<Real> copies;  ///< The parts of all local grids that lie in this rank's slab. A lone rank needs none.
};

}  // namespace a2::md
