// Where a slab's cells lie in the planes of a GPU's Poisson solver.
#pragma once

#include "kernels/flow/grid/slab.hpp"
#include "kernels/flow/poisson/modes.hpp"

namespace a2::flow {

/// Beyond a boundary is the cell itself, which is the pressure's homogeneous Neumann condition.
A2_FORMULA int index_in_transform(int n, int count, bool is_bounded) {
  return is_bounded ? permuted_index(std::max(0, std::min(n, count - 1)), count) : n;
}

/// The ghost column beyond a low cut takes the padding at the end of each row.
A2_FORMULA int column_in_transform(const SlabCells& slab, int i) {
  return i < 0 && slab.begins_at_cut ? slab.nx : index_in_transform(i, slab.nx, slab.x_is_bounded);
}

A2_FORMULA int row_in_transform(const SlabCells& slab, int j) {
  return index_in_transform(j, slab.ny, slab.y_is_bounded);
}

/// A cell with the neighbours that a gradient reads, which are those on its low sides.
A2_FORMULA Cell cell_in_transform(const SlabCells& slab, const Cell& cell) {
  return {.i = column_in_transform(slab, cell.i),
          .j = row_in_transform(slab, cell.j),
          .k = cell.k,
          .west = column_in_transform(slab, cell.west),
          .east = 0,
          .south = row_in_transform(slab, cell.south),
          .north = 0};
}

}  // namespace a2::flow
