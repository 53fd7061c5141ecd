// The CUDA back end. Its speed is bytes per cell, so each kernel does all that can be done in its pass over memory.
#include "kernels/device/combine.cuh"
#include "kernels/flow/backend.hpp"
#include "kernels/flow/momentum.hpp"
#include "kernels/flow/tiling.hpp"
#include "kernels/poisson/cuda_transform.hpp"
#include "kernels/poisson/line_solver.hpp"

namespace a2 {
namespace {

LaunchShape shape_of(const Tiling& tiling) { return {dim3(tiling.tiles, tiling.runs()), tile_threads}; }

/// Calls `visit` for each cell of this thread's column.
template <class Visit>
__device__ __forceinline__ void march(const Slab& slab, const Tiling& tiling, Visit visit) {
  const Column column = tiling.column(blockIdx.x, blockIdx.y, threadIdx.x);
  if (column.i >= slab.nx || column.j >= slab.ny) return;
  Cell cell = slab.cell(column.i, column.j, column.first_plane);
#pragma unroll 1
  for (; cell.k < column.end_plane; ++cell.k) visit(cell);
}

__device__ void leave_partial(Combine how, double value, double* partials) {
  value = combine_in_block<tile_threads>(how, value);
  if (threadIdx.x == 0) partials[Index{blockIdx.y} * gridDim.x + blockIdx.x] = value;
}

template <class Formula>
__global__ __launch_bounds__(tile_threads, 2) void predict_velocity(Slab slab, Tiling tiling, RkStage stage) {
  const double dt = slab.controls->next.dt;
  march(slab, tiling, [&](const Cell& cell) {
    const Formula predictor(slab, stage, dt, cell.k);
    predictor.store(cell, predictor(cell));
  });
}

/// Also sums the flow rate, since it reads u anyway.
__global__ __launch_bounds__(tile_threads) void load_pressure(Slab slab, Tiling tiling, RkStage stage,
                                                              double* partials) {
  const double scale = PressureLoad::scale(slab, stage.span(slab.controls->next.dt));
  double flow_rate = 0;
  march(slab, tiling, [&](const Cell& cell) {
    const PressureLoad load(slab, scale, slab.pressure, cell.k);
    flow_rate += slab.predicted.around(cell).u() * slab.metrics[cell.k].height;
    load.store(cell, load(cell));
  });
  if (slab.physics.holds_bulk_velocity) leave_partial(Combine::sum, flow_rate * slab.inv_volume, partials);
}

template <bool finds_crossing_rate>
__global__ __launch_bounds__(tile_threads) void correct_velocity(Slab slab, Tiling tiling, RkStage stage,
                                                                 double* partials) {
  const double span = stage.span(slab.controls->next.dt);
  const Field below{slab.pressure.plane(-1), slab.pressure.strides};
  double largest = 0;
  march(slab, tiling, [&](const Cell& cell) {
    const Corrector corrector(slab, span, slab.pressure, below, cell.k);
    const CrossingRate rate(slab, cell.k);
    const Vector velocity = corrector(cell);
    corrector.store(cell, velocity);
    if (finds_crossing_rate) largest = combine(Combine::maximum, largest, rate(velocity.u, velocity.v, velocity.w));
  });
  if (finds_crossing_rate) leave_partial(Combine::maximum, largest, partials);
}

/// blockIdx.x is the plane, and blockIdx.y one of the parts that share it.
__global__ __launch_bounds__(tile_threads) void sum_moments(Slab slab, Moments* parts) {
  const int k = blockIdx.x;
  const unsigned cells = slab.nx * slab.ny;
  Moments total{};
  for (unsigned n = blockIdx.y * tile_threads + threadIdx.x; n < cells; n += gridDim.y * tile_threads) {
    accumulate(total, moments_at(slab, slab.metrics[k], slab.cell(n % slab.nx, n / slab.nx, k)));
  }
#pragma unroll
  for (int m = 0; m < moment::count; ++m) {
    const double of_block = combine_in_block<tile_threads>(moment::combined_by(m), total[m]);
    if (threadIdx.x == 0) parts[Index{k} * gridDim.y + blockIdx.y][m] = of_block;
  }
}

class CudaFlow final : public FlowBackend {
 public:
  CudaFlow(Device& gpu, const Grid& grid, Range planes, const Physics& physics)
      : FlowBackend(gpu, grid, planes, physics,
                    {grid.y.eigenvalues(grid.y.cells()), grid.x.eigenvalues(grid.x.cells() / 2 + 1)}),
        stream_(as_cuda(gpu).stream()),
        blocks_to_fill_gpu_(8 * as_cuda(gpu).multiprocessors()),
        owned_(tile({0, slab_.nz})),
        loaded_(tile({-1, slab_.nz})),
        edges_(owned_.first_and_last_plane()),
        interior_(tile({1, slab_.nz - 1})),
        parts_per_plane_(std::min<Index>(ceil_div(blocks_to_fill_gpu_, slab_.nz), ceil_div(owned_.tiles, 8))),
        spectra_(gpu, "the pressure", (slab_.nz + 1) * modes().lines(), Placement::exchanged),
        spectrum_{spectra_.data() + modes().lines(), modes().lines(), slab_.nz},
        partials_(gpu, "partial sums", std::max(loaded_.blocks(), edges_.blocks() + interior_.blocks())),
        moments_(gpu, "plane sums", slab_.nz * parts_per_plane_),
        moments_on_host_(gpu, "plane sums", moments_.size(), Placement::host),
        transform_(gpu, slab_.nx, slab_.ny, slab_.nz + 1) {
    const auto make_solver = suits_cusparse(spectrum_.lines, slab_.nz) ? make_cusparse_solver : make_sweep_solver;
    line_solver_ = make_solver(gpu, spectrum_, grid.rungs(planes), modes());

    const Strides strides{slab_.nx, grid.plane_cells()};
    slab_.velocity = allocate("the velocity", strides, {-1, slab_.nz + 1}, Placement::exchanged);
    slab_.predicted = allocate("the predicted velocity", strides, {-1, slab_.nz + 1});
    slab_.tendency = allocate("the tendency", strides, {0, slab_.nz});
    slab_.pressure = {spectrum_.values, {CudaTransform::row_pitch(slab_.nx), spectrum_.lines}};
  }

  void predict(RkStage stage, const Hook& on_bulk_velocity) override {
    device_.phases().enter("momentum");
    with_predictor(stage, [&]<class Formula>(Formula*) {
      launch(predict_velocity<Formula>, shape_of(owned_), stream_, slab_, owned_, stage);
    });

    device_.phases().enter("divergence");
    launch(load_pressure, shape_of(loaded_), stream_, slab_, loaded_, stage, partials_.data());
    if (slab_.physics.holds_bulk_velocity) {
      combine_partials(stream_, Combine::sum, partials_.data(), loaded_.blocks(), &slab_.controls->bulk_velocity);
    }
    on_bulk_velocity();

    device_.phases().enter("transforms");
    transform_.forward(spectra_.data());
    device_.phases().enter("tridiagonal");
    line_solver_->condense();
  }

  void correct(RkStage stage, const Hook& on_edges) override {
    device_.phases().enter("tridiagonal");
    line_solver_->expand();
    device_.phases().enter("transforms");
    transform_.inverse(spectra_.data());

    const auto kernel = stage.is_last ? correct_velocity<true> : correct_velocity<false>;
    device_.phases().enter("correction");
    launch(kernel, shape_of(edges_), stream_, slab_, edges_, stage, partials_.data());
    on_edges();
    device_.phases().enter("correction");
    launch(kernel, shape_of(interior_), stream_, slab_, interior_, stage, partials_.data() + edges_.blocks());
    if (stage.is_last) {
      combine_partials(stream_, Combine::maximum, partials_.data(), edges_.blocks() + interior_.blocks(),
                       &slab_.controls->clock.crossing_rate);
    }
  }

  std::vector<Moments> measure() override {
    launch(sum_moments, {dim3(slab_.nz, parts_per_plane_), tile_threads}, stream_, slab_, moments_.data());
    device_.copy(moments_on_host_.data(), moments_.data(), moments_.bytes());
    device_.wait();
    std::vector<Moments> planes(slab_.nz);
    for (Index n = 0; n < moments_.size(); ++n) accumulate(planes[n / parts_per_plane_], moments_on_host_.data()[n]);
    return planes;
  }

  Ends ends() const override { return spectrum_.ends(); }
  std::string pressure_solver() const override { return "cuFFT, tridiagonal " + std::string(line_solver_->name()); }

 private:
  Tiling tile(Range planes) const { return tile_planes(slab_.nx, slab_.ny, planes, blocks_to_fill_gpu_); }

  cudaStream_t stream_;
  int blocks_to_fill_gpu_;
  Tiling owned_, loaded_, edges_, interior_;
  Index parts_per_plane_;
  Buffer<double> spectra_;
  SlabSpectrum spectrum_;
  Buffer<double> partials_;
  Buffer<Moments> moments_;
  Buffer<Moments> moments_on_host_;
  CudaTransform transform_;
  std::unique_ptr<LineSolver> line_solver_;
};

}  // namespace

std::unique_ptr<FlowBackend> make_cuda_flow(Device& gpu, const Grid& grid, Range planes, const Physics& physics) {
  return std::make_unique<CudaFlow>(gpu, grid, planes, physics);
}

template void for_each_on_gpu(Device&, Index, const MirrorInWall&);
template void for_each_on_gpu(Device&, Index, const Tick&);

}  // namespace a2
