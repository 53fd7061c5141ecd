// The CUDA back end. Its speed is set by the bytes that it moves, so each kernel does all that can be done in its pass
// over memory. The header needs no CUDA, so that `plan` can count the memory in any build.
#pragma once

#include "kernels/flow/cuda/poisson/cuda_poisson.hpp"
#include "kernels/flow/cuda/prediction.hpp"

namespace a2::flow {

/// Makes a GPU's back end. It is defined only `with_cuda`.
template <class Real>
std::unique_ptr<FlowBackend<Real>> make_cuda_flow(Device& gpu, const FlowModel& model, const Subdomain& part,
                                                  const PlaneAxes& axes);

/// How the back end's kernels cover a slab, and the arrays that they need besides those of the `Slab`.
struct CudaFlowWorkspace {
  CudaFlowWorkspace(Allocator& allocator, const FlowModel& model, const SlabCells& slab, GpuSize gpu)
      : prediction(model, slab, gpu),
        all(tile_cells(slab, Cells::all, gpu)),
        edges(tile_cells(slab, Cells::edges, gpu)),
        interior(tile_cells(slab, Cells::interior, gpu)),
        parts_per_plane(std::min(ceil_div(blocks_to_fill(gpu), slab.nz),
                                 ceil_div(Index{slab.nx} * slab.ny, Index{8} * tile_threads))),
        partials(allocator, "partial sums",
                 partials_of_solids + std::max({prediction.ahead.blocks() + prediction.outer.blocks(), all.blocks(),
                                                edges.blocks() + interior.blocks()})),
        moments(allocator, "plane sums", slab.nz * parts_per_plane),
        moments_on_host(allocator, "plane sums", moments.size(), Placement::host) {}

  static constexpr Index partials_of_solids = 2;

  PredictionTiling prediction;
  Tiling all, edges, interior;
  Index parts_per_plane;    ///< The number of blocks that sum each plane's moments.
  Buffer<double> partials;  ///< Each block's part of a reduction.
  Buffer<PlaneMoments> moments, moments_on_host;
};

/// Adds to a tally what the back end allocates on an A100, besides the slab's own arrays.
template <class Real>
void count_cuda_flow_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part) {
  const CudaFlowWorkspace workspace(tally, model, cells_of(model, part), size_of_a100);
  CudaPoisson<Real>::count_memory(tally, model.grid, part);
}

}  // namespace a2::flow
