// A slab's factors of the Poisson equation's matrices, on a CPU. They never change, so they are found once.
#pragma once

#include <span>

#include "kernels/flow/poisson/poisson_system.hpp"

namespace a2::flow {

/// A view of a slab's pivots, by plane and by row of its `Modes`. Opposite Fourier modes share an eigenvalue, so each
/// periodic axis halves the number that are stored.
template <class Real>
struct PivotTable {
  const Pivot<Real>* pivots = nullptr;
  int rows = 0;
  int stored_rows = 0;
  int lines_per_row = 0;
  int lines_per_pivot = 0;

  PivotTable() = default;
  explicit PivotTable(const Modes& modes)
      : rows(modes.rows()),
        stored_rows(modes.full.periodic ? rows / 2 + 1 : rows),
        lines_per_row(2 * modes.columns()),
        lines_per_pivot(modes.halved.periodic ? 2 : 1) {}

  A2_FORMULA int per_row() const { return lines_per_row / lines_per_pivot; }
  A2_FORMULA Index per_plane() const { return Index{stored_rows} * per_row(); }
  A2_FORMULA const Pivot<Real>* row(int k, int r) const {
    return pivots + k * per_plane() + Index{r < stored_rows ? r : rows - r} * per_row();
  }
};

/// The pivots of a slab's interior planes, which are all but the last.
template <class Real>
class SlabFactors {
 public:
  SlabFactors(Device& device, std::span<const TridiagonalRow> rows, const Modes& modes);

  /// Adds to a tally the memory of a slab of this many planes.
  static void count_memory(MemoryTally& tally, const Modes& modes, Index planes) { allocate(tally, modes, planes); }

  const PivotTable<Real>& table() const { return table_; }

 private:
  static Buffer<Pivot<Real>> allocate(Allocator& allocator, const Modes& modes, Index planes);

  PivotTable<Real> table_;
  Buffer<Pivot<Real>> pivots_;
};

}  // namespace a2::flow
