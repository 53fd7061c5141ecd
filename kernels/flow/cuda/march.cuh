// The loop of the flow's plain stencil kernels, in which each thread marches along z through its column of a `Tiling`.
#pragma once

#include "kernels/device/cuda/launch.cuh"
#include "kernels/flow/cuda/tiling.hpp"

namespace a2::flow {

inline LaunchShape shape_of(const Tiling& tiling) { return {dim3(tiling.blocks()), tile_threads}; }

/// The cells of one thread.
class Column {
 public:
  __device__ Column(const SlabCells& slab, const Tiling& tiling) {
    const Tile tile = tiling.tile(blockIdx.x);
    const int i = tile.i + (threadIdx.x & ((1 << tile.log2_width) - 1));
    const int j = tile.j + (threadIdx.x >> tile.log2_width);
    first_ = slab.cell(i, j, tile.first_plane);
    end_plane_ = i >= tile.begin_i && i < tile.end_i && j < tile.end_j ? tile.end_plane : tile.first_plane;
  }

  __device__ const Cell& first() const { return first_; }

  /// Calls `visit` for each cell.
  template <PlaneOrder order = PlaneOrder::any, class Visit>
  __device__ __forceinline__ void march(Visit visit) const {
    constexpr bool downwards = order == PlaneOrder::downwards;
    Cell cell = first_;
    if (downwards) cell.k = end_plane_ - 1;
#pragma unroll 1
    for (; downwards ? cell.k >= first_.k : cell.k < end_plane_; cell.k += downwards ? -1 : 1) visit(cell);
  }

 private:
  Cell first_;
  int end_plane_;
};

/// The blocks on a multiprocessor, which bound a formula's registers.
template <class Formula>
inline constexpr int resident_blocks = 3;

template <class Formula, class Real>
__device__ __forceinline__ void apply_to_column(const Slab<Real>& slab, const Tiling& tiling,
                                                const typename Formula::Inputs& inputs) {
  Column(slab, tiling).march<Formula::order>([&](const Cell& cell) {
    const Formula formula(slab, inputs, cell.k);
    formula.store(cell, formula(cell));
  });
}

template <class Formula, class Real>
__global__ __launch_bounds__(tile_threads,
                             resident_blocks<Formula>) void apply_to_cells(Slab<Real> slab,
                                                                           const __grid_constant__ Tiling tiling,
                                                                           typename Formula::Inputs inputs) {
  apply_to_column<Formula>(slab, tiling, inputs);
}

template <class Formula, class Real>
void for_each_cell_on_gpu(Device& device, const Slab<Real>& slab, Cells cells, const typename Formula::Inputs& inputs) {
  const Tiling tiling = tile_cells(slab, cells, as_cuda(device).size(), Formula::order);
  launch(apply_to_cells<Formula, Real>, shape_of(tiling), as_cuda(device).stream(), slab, tiling, inputs);
}

template <class Formula, class Real>
__global__ __launch_bounds__(tile_threads, resident_blocks<Formula>) void apply_to_fields(
    Slab<Real> slab, const __grid_constant__ Tiling tiling, const __grid_constant__ FieldSweeps<Formula> sweeps) {
  apply_to_column<Formula>(slab, tiling, sweeps.inputs[blockIdx.y]);
}

template <class Formula, class Real>
void sweep_fields_on_gpu(Device& device, const Slab<Real>& slab, const FieldSweeps<Formula>& sweeps) {
  const Tiling tiling = tile_cells(slab, Cells::all, as_cuda(device).size(), Formula::order);
  // From about two blocks a multiprocessor, a field is faster alone: constant inputs spare a third of the registers.
  if (tiling.blocks() >= 2 * as_cuda(device).size().multiprocessors) {
    for (int n = 0; n < sweeps.count; ++n) for_each_cell_on_gpu<Formula>(device, slab, Cells::all, sweeps.inputs[n]);
    return;
  }
  launch(apply_to_fields<Formula, Real>, {dim3(tiling.blocks(), sweeps.count), tile_threads}, as_cuda(device).stream(),
         slab, tiling, sweeps);
}

}  // namespace a2::flow
