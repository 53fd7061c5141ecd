#include "kernels/flow/cuda/cuda_flow.hpp"

#include "kernels/device/reduce.hpp"
#include "kernels/flow/cuda/projection.cuh"

namespace a2::flow {
namespace {

/// Sums the moments over parts of planes: blockIdx.x is the plane, and blockIdx.y the part.
template <class Real, Spacing assumed>
__global__ __launch_bounds__(tile_threads, assumed == Spacing::even
                                               ? 4
                                               : 3) void sum_moments_in_parts(Slab<Real> slab, PlaneMoments* parts) {
  const int k = blockIdx.x;
  const unsigned cells = slab.nx * slab.ny;
  PlaneMoments total{};
  for (unsigned n = blockIdx.y * tile_threads + threadIdx.x; n < cells; n += gridDim.y * tile_threads) {
    total.accumulate(moments_at<assumed>(slab, slab.metrics[k], slab.cell(n % slab.nx, n / slab.nx, k)));
  }
  total.for_each_sum([](double& sum) { sum = combine_in_block<tile_threads>(Combine::sum, sum); });
  total.max_divergence = combine_in_block<tile_threads>(Combine::maximum, total.max_divergence);
  if (threadIdx.x == 0) parts[Index{k} * gridDim.y + blockIdx.y] = total;
}

/// The stage before one of `wray_rk3`'s, or itself if there is none.
RkStage stage_before(RkStage stage) { return stage.reads_previous() ? wray_rk3[stage.is_last ? 1 : 0] : stage; }
RkStage stage_after(RkStage stage) { return wray_rk3[stage.reads_previous() ? 2 : 1]; }

template <class Real>
class CudaFlow final : public FlowBackend<Real> {
  using FlowBackend<Real>::device_;
  using FlowBackend<Real>::slab_;
  using FlowBackend<Real>::solids;

 public:
  CudaFlow(Device& gpu, const FlowModel& model, const Subdomain& part, const PlaneAxes& axes)
      : FlowBackend<Real>(gpu, model, part),
        stream_(as_cuda(gpu).stream()),
        adjusts_prediction_(adjusts_prediction(model)),
        defers_correction_(defers_correction(model)),
        work_(gpu, model, slab_, as_cuda(gpu).size()),
        poisson_(gpu, model.grid, part, axes),
        prediction_(
            (is_even() ? prediction_variant<Real, Spacing::even>
                       : prediction_variant<Real, Spacing::stretched>)(slab_, this->terms(), work_.prediction.width)) {
    // Between steps the right-hand side's array is free, to hold the pressure if the solution's cells are out of order.
    if (slab_.pressure.values == nullptr)
      slab_.pressure = poisson_.modes().is_all_fourier() ? poisson_.solution() : poisson_.rhs();
    for (int axis = 0; axis < 3; ++axis) {
      for (const int side : {0, 1}) {
        const bool is_open = model.faces[axis][side].is_open() && model.grid.reaches(part, axis, side);
        if (is_open || (axis == 0 && model.grid.is_cut(part, side))) crossed_faces_.emplace_back(axis, side);
      }
    }
  }

  void predict(RkStage stage) override {
    if (!stage.reads_previous()) predict_ahead(stage);  // No earlier stage has started it.
    queue_prediction(stage, work_.prediction.outer, work_.prediction.ahead.blocks());
    if (solids()) force_solids(stage);
  }

  void find_divergence(RkStage stage) override {
    device_.phases().enter("divergence");
    Index blocks = prediction_blocks() + (solids() ? 1 : 0);
    if (adjusts_prediction_) {
      launch(find_poisson_rhs<Real>, shape_of(work_.all), stream_, slab_, work_.all, stage, poisson_.rhs(),
             work_.partials.data());
      blocks = work_.all.blocks();
    }
    if (solids()) {
      const SolidLists<Real>& lists = solids()->lists();
      for_each(device_, lists.cell_count + lists.run_count * lanes_of_a_run,
               RewriteRhs<Real>{slab_, lists, solids()->imbalance(), poisson_.rhs(), stage});
      if (slab_.physics.holds_bulk_velocity && solids()->surfaces_move())
        device_.copy(work_.partials.data() + blocks++, solids()->motion_in_mean(), sizeof(double));
    }
    if (slab_.physics.holds_bulk_velocity)
      combine_partials(stream_, Combine::sum, work_.partials.data(), blocks, &slab_.controls->bulk_velocity);

    this->boundaries().fill_sides(GhostsOf::prediction, {0, slab_.nz});
    for (const int side : {0, 1}) this->boundaries().fill_end(GhostsOf::prediction, side);
    for (const auto& [axis, side] : crossed_faces_) {
      std::array cells{slab_.nx, slab_.ny, slab_.nz};
      cells[axis] = 1;
      for_each_in(device_, cells, AddFaceFlux<Real>{slab_, poisson_.rhs(), stage, axis, side});
    }
  }

  void correct_edges(RkStage stage) override {
    device_.phases().enter("correction");
    this->boundaries().release_cut();
    if (corrects_in_place(stage)) this->arrays_.swap_with_predictions();
    correct(stage, work_.edges, 0);
    this->boundaries().fill_sides(GhostsOf::state, {0, slab_.nz});
  }

  void correct_interior(RkStage stage) override {
    if (defers_correction_ && !stage.is_last) return predict_ahead(stage_after(stage));
    device_.phases().enter("correction");
    correct(stage, work_.interior, work_.edges.blocks());
    if (!stage.is_last) return;
    combine_partials(stream_, Combine::maximum, work_.partials.data(), work_.edges.blocks() + work_.interior.blocks(),
                     &slab_.controls->clock.rates.cfl);
  }

  std::vector<PlaneMoments> sum_moments() override {
    const Index parts = work_.parts_per_plane;
    launch(is_even() ? sum_moments_in_parts<Real, Spacing::even> : sum_moments_in_parts<Real, Spacing::stretched>,
           {dim3(slab_.nz, parts), tile_threads}, stream_, slab_, work_.moments.data());
    device_.copy(work_.moments_on_host.data(), work_.moments.data(), work_.moments.bytes());
    device_.wait();
    std::vector<PlaneMoments> planes(slab_.nz);
    for (Index n = 0; n < work_.moments.size(); ++n) planes[n / parts].accumulate(work_.moments_on_host.data()[n]);
    return planes;
  }

  SlabPoisson<Real>& poisson() override { return poisson_; }

  std::vector<Index> displacements() const override {
    if (adjusts_prediction_) return {0};
    return {0, slab_.predicted.values.u - slab_.velocity.values.u};
  }

 private:
  bool is_even() const { return slab_.spacing.kind == Spacing::even; }

  /// Whether the stage's predictions become the fields, with no copy. Two such swaps leave them where they began.
  bool corrects_in_place(RkStage stage) const { return !adjusts_prediction_ && !stage.is_last; }

  Index prediction_blocks() const { return work_.prediction.ahead.blocks() + work_.prediction.outer.blocks(); }

  /// A stage that starts from the base finds the earlier stages' pressure in the last solution, as prediction.hpp
  /// explains. The second stage's own projection then covers the first's too.
  PressureGuess<Real> guess_of(RkStage stage) const {
    if (adjusts_prediction_ || !stage.reads_previous()) return solids()->kept_guess(stage);
    const RkStage before = stage_before(stage);
    const double covered = stage.is_last ? stage.stage_dt(1) : stage.share_passed();
    const double share = covered / before.share_passed();
    return {.pressure = poisson_.solution(),
            .is_in_transform_order = true,
            .share_of_stage = share * before.stage_dt(1) / stage.stage_dt(1),
            .share_of_deficit = share,
            .has_driving_force = false};
  }

  /// With a held flow rate, this leaves the change in the mean of u after the prediction's partial sums.
  void force_solids(RkStage stage) const {
    device_.phases().enter("solids");
    const ForceVelocity<Real> force{slab_, solids()->lists(), guess_of(stage), stage, corrects_in_place(stage)};
    if (slab_.physics.holds_bulk_velocity && !adjusts_prediction_) {
      reduce(device_, force.items(), force, work_.partials.data() + prediction_blocks());
    } else {
      for_each(device_, force.items(), force);
    }
    solids()->predict_cut_scalars(stage, {0, slab_.nz});
  }

  void predict_ahead(RkStage stage) const { queue_prediction(stage, work_.prediction.ahead, 0); }

  void queue_prediction(RkStage stage, const Tiling& tiling, Index first_partial) const {
    device_.phases().enter("momentum");
    launch(prediction_.kernel, {dim3(tiling.blocks()), prediction_.threads, prediction_.shared_bytes}, stream_, slab_,
           this->terms(), tiling,
           StageInputs<Real>{.stage = stage,
                             .previous = stage_before(stage),
                             .finds_divergence = !adjusts_prediction_,
                             .starts_from_base = !adjusts_prediction_ && stage.reads_previous(),
                             .corrects_interior = defers_correction_ && stage.reads_previous(),
                             .pressure = poisson_.solution(),
                             .rhs = poisson_.rhs(),
                             .flow_rates = work_.partials.data() + first_partial});
  }

  void correct(RkStage stage, const Tiling& tiling, Index first_partial) const {
    Slab<Real> slab = slab_;
    if (corrects_in_place(stage)) slab.predicted = slab.velocity;
    const Field<Real> solution = poisson_.solution();
    const bool keeps_pressure = slab.pressure.values != solution.values && (stage.is_last || slab.implicit_z);
    launch(is_even() ? correct_velocity<Real, Spacing::even> : correct_velocity<Real, Spacing::stretched>,
           shape_of(tiling), stream_, slab, tiling, stage, solution, keeps_pressure,
           work_.partials.data() + first_partial);
  }

  cudaStream_t stream_;
  bool adjusts_prediction_, defers_correction_;
  CudaFlowWorkspace work_;
  CudaPoisson<Real> poisson_;
  PredictionVariant<Real> prediction_;
  std::vector<std::pair<int, int>> crossed_faces_;  ///< The axis and the side of each open face and each cut.
};

}  // namespace

template <class Real>
std::unique_ptr<FlowBackend<Real>> make_cuda_flow(Device& gpu, const FlowModel& model, const Subdomain& part,
                                                  const PlaneAxes& axes) {
  return std::make_unique<CudaFlow<Real>>(gpu, model, part, axes);
}

template std::unique_ptr<FlowBackend<float>> make_cuda_flow(Device&, const FlowModel&, const Subdomain&,
                                                            const PlaneAxes&);
template std::unique_ptr<FlowBackend<double>> make_cuda_flow(Device&, const FlowModel&, const Subdomain&,
                                                             const PlaneAxes&);

}  // namespace a2::flow
