#include "kernels/flow/cpu/cpu_flow.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/flow/cpu/cpu_poisson.hpp"
#include "kernels/flow/cpu/predictors.hpp"
#include "kernels/flow/grid/for_each_cell.hpp"

namespace a2::flow {
namespace {

/// Sums a plane's moments along y for each i, which vectorises along x.
template <class Real, Spacing assumed>
struct SumMomentsAlongY {
  static constexpr int count = std::tuple_size_v<DoublesOf<PlaneMoments>>;

  Slab<Real> slab;
  PlaneMetrics<Real> plane;
  double* sums;  ///< [moment][i]

  A2_FORMULA PlaneMoments load(int i) const {
    DoublesOf<PlaneMoments> total;
    A2_UNROLLED
    for (int m = 0; m < count; ++m) total[m] = sums[Index{m} * slab.nx + i];
    return std::bit_cast<PlaneMoments>(total);
  }
  A2_FORMULA PlaneMoments operator()(const Cell& cell) const {
    PlaneMoments total = load(cell.i);
    total.accumulate(moments_at<assumed>(slab, plane, cell));
    return total;
  }
  A2_FORMULA void store(const Cell& cell, const PlaneMoments& total) const {
    DoublesOf<PlaneMoments> values = as_doubles(total);
    A2_UNROLLED
    for (int m = 0; m < count; ++m) sums[Index{m} * slab.nx + cell.i] = values[m];
  }
};

/// Turns one plane's predictions into velocities, perhaps in place, for `apply_in_lanes`.
template <class Real, Spacing assumed>
struct Corrector {
  Correction<Real> correction;
  PlaneSpacing<Real> spacing;
  VectorField<Real> predicted, velocity;
  Field<Real> pressure, pressure_below;

  template <class Cells>
  A2_FORMULA void operator()(Cells cells) const {
    cells.prefetch(predicted, 0);
    cells.store(velocity, correction(cells.load(predicted), cells.around(pressure), cells.load(pressure_below),
                                     cells.template spacing<assumed>(spacing)));
  }
};

template <class Real, Spacing assumed>
class CpuFlow final : public FlowBackend<Real> {
  using FlowBackend<Real>::device_;
  using FlowBackend<Real>::slab_;
  using FlowBackend<Real>::solids;

 public:
  CpuFlow(Device& cpu, const FlowModel& model, const Subdomain& part, const PlaneAxes& axes)
      : FlowBackend<Real>(cpu, model, part),
        poisson_(cpu, model.grid, part, axes),
        adjusts_prediction_(adjusts_prediction(model)) {
    if (slab_.pressure.values == nullptr) slab_.pressure = poisson_.spent_spectra();
    for (int i = 0; i < slab_.nx; ++i) weights_of_u_.push_back(slab_.x_weights[i].of_face());
  }

  void predict(RkStage stage) override {
    for (int k = 0; k < slab_.nz; ++k) {
      predict_velocity(stage, k);
      predict_scalars(stage, k);  // The next plane's prediction may overwrite what they read.
      if (solids()) solids()->force_plane(stage, k);
      if (!adjusts_prediction_) pass_on_prediction(stage, k);
    }
  }

  void find_divergence(RkStage stage) override {
    if (adjusts_prediction_) {
      for (int k = 0; k < slab_.nz; ++k) pass_on_prediction(stage, k);
    }
    slab_.controls->bulk_velocity = std::exchange(flow_rate_, 0) * slab_.inv_volume;
    if (solids()) slab_.controls->bulk_velocity += *solids()->motion_in_mean();

    // In place, the prediction's halo still holds an old plane, and `PoissonRhs` needs it to be zero.
    std::fill_n(slab_.predicted.plane(slab_.nz).w, Index{slab_.ny} * slab_.predicted.strides.row, Real{0});
    this->boundaries().fill_end(GhostsOf::prediction, 1);
    find_rhs(stage, slab_.nz - 1);
  }

  void correct_edges(RkStage stage) override {
    const Real stage_dt = stage.stage_dt(slab_.controls->next.dt);
    double cfl_rate = 0;
    this->boundaries().release_cut();
    for (int k = slab_.nz - 1; k >= 0; --k) {
      poisson_.pull_plane(k - 1);
      device_.phases().enter("correction");
      const Corrector<Real, assumed> corrector{Correction<Real>(slab_, stage_dt, k),
                                               slab_.spacing,
                                               slab_.predicted,
                                               slab_.velocity,
                                               poisson_.solution(k),
                                               poisson_.solution(k - 1)};
      apply_in_lanes(slab_, corrector, k);
      accept_scalars(k);
      // This also resets the boundary faces, where the corrector read beyond the plane.
      this->boundaries().fill_sides(GhostsOf::state, {k, k + 1});
      if (stage.is_last) cfl_rate = std::max<double>(cfl_rate, largest_cfl_rate(k));
      if (stage.is_last || slab_.implicit_z) {
        keep_pressure(stage, k);
      } else if (solids()) {
        keep_guess(stage, k);
        if (k == 0) keep_guess(stage, -1);
      }
    }
    if (stage.is_last) slab_.controls->clock.rates.cfl = cfl_rate;
  }

  void correct_interior(RkStage /*stage*/) override {}

  std::vector<PlaneMoments> sum_moments() override {
    std::vector<PlaneMoments> planes(slab_.nz);
    std::vector<double> sums(Index{SumMomentsAlongY<Real, assumed>::count} * slab_.nx);
    for (int k = 0; k < slab_.nz; ++k) {
      std::ranges::fill(sums, 0.0);
      const SumMomentsAlongY<Real, assumed> along_y{slab_, slab_.metrics[k], sums.data()};
      apply_to_plane(slab_, along_y, k);
      for (int i = 0; i < slab_.nx; ++i) planes[k].accumulate(along_y.load(i));
    }
    return planes;
  }

  SlabPoisson<Real>& poisson() override { return poisson_; }

 private:
  void predict_velocity(RkStage stage, int k) {
    device_.phases().enter("momentum");
    if (!stage.reads_previous()) {
      apply_in_lanes(slab_, VelocityPredictor<Real, assumed, false, true>(slab_, stage, k), k);
    } else if (stage.is_last) {
      apply_in_lanes(slab_, VelocityPredictor<Real, assumed, true, false>(slab_, stage, k), k);
    } else {
      apply_in_lanes(slab_, VelocityPredictor<Real, assumed, true, true>(slab_, stage, k), k);
    }
    this->terms().for_each_force(slab_, k, [&]<class Force>(const Force& force) {
      const AddForce<Real, Force::kind> add(slab_, stage, k);
      if (stage.is_last) {
        apply_to_plane(slab_, ForcePass<Real, assumed, Force, false>{force, add, slab_}, k);
      } else {
        apply_to_plane(slab_, ForcePass<Real, assumed, Force, is_in_tendency(Force::kind)>{force, add, slab_}, k);
      }
    });
  }

  void predict_scalars(RkStage stage, int k) {
    for (const Scalar<Real>& scalar : this->scalars()) {
      device_.phases().enter("scalars");
      if (slab_.has_eddy_viscosity()) {
        apply_in_lanes(slab_, ScalarPredictor<Real, assumed, EddyDiffusion::on>(slab_, scalar, stage, k), k);
      } else {
        apply_in_lanes(slab_, ScalarPredictor<Real, assumed, EddyDiffusion::off>(slab_, scalar, stage, k), k);
      }
    }
  }

  void accept_scalars(int k) const {
    const PlaneLayout layout(slab_, cache_line<Real>);
    for (const Scalar<Real>& scalar : this->scalars())
      std::copy_n(scalar.predicted.plane(k) - layout.lead, layout.size, scalar.now.plane(k) - layout.lead);
  }

  /// Takes plane k's final prediction. That completes the divergence in the plane below, for the Poisson solver.
  void pass_on_prediction(RkStage stage, int k) {
    if (slab_.physics.holds_bulk_velocity) flow_rate_ += sum_of_predicted_u(k) * slab_.metrics[k].height;
    this->boundaries().fill_sides(GhostsOf::prediction, {k, k + 1});
    if (k == 0) this->boundaries().fill_end(GhostsOf::prediction, 0);
    find_rhs(stage, k - 1);
    poisson_.push_plane(k - 1);
  }

  void find_rhs(RkStage stage, int k) {
    device_.phases().enter("divergence");
    const Real scale = PoissonRhs<Real>::scale(slab_, stage.stage_dt(slab_.controls->next.dt));
    apply_to_plane(slab_, PoissonRhs<Real, assumed>(slab_, scale, poisson_.rhs(k), k), k);
    if (solids() && k >= 0) solids()->add_sources(scale, poisson_.rhs(k), k);
  }

  void keep_pressure(RkStage stage, int k) const {
    const Field<Real> solution = poisson_.solution(k);
    const bool is_increment = slab_.solves_for_increment(stage);
    const Index nx = slab_.nx;
    for (int j = 0; j < slab_.ny; ++j) {
      const Cell first = slab_.cell(0, j, k);
      const Real* const solved = &solution.around(first)();
      Real* const row = &slab_.pressure.around(first)();
      for (Index i = 0; i < nx; ++i) row[i] = updated_pressure(is_increment, row[i], solved[i]);
    }
  }

  /// Keeps the mean pressure since the step began, where the solids' `PressureGuess` reads it. With plane -1 it keeps
  /// the mean force that has held the flow rate.
  void keep_guess(RkStage stage, int k) const {
    const double share = (stage.gamma + stage.zeta) / stage.share_passed();
    const Field<Real> solution = poisson_.solution(k);
    const Index first = slab_.begins_at_cut ? -1 : 0;
    const Index nx = slab_.nx;
    for (int j = 0; j < slab_.ny; ++j) {
      if (!solids()->reads_pressure_in(j, k)) continue;
      const Real* const solved = &solution.at(0, j, k);
      Real* const row = &slab_.pressure.at(0, j, k);
      if (!stage.reads_previous()) std::copy(solved + first, solved + nx, row + first);
      for (Index i = first; i < nx && stage.reads_previous(); ++i) row[i] += Real(share) * (solved[i] - row[i]);
    }
    Controls& controls = *slab_.controls;
    if (k >= 0 || !slab_.physics.holds_bulk_velocity || controls.next.dt == 0) return;
    const double force = (slab_.physics.bulk_velocity - controls.bulk_velocity) / stage.stage_dt(controls.next.dt);
    controls.clock.driving_force += share * (force - controls.clock.driving_force);
  }

  /// Calls `visit(j, offset, count)` for each run of a plane's cells in memory. That is the whole plane if it is even
  /// and has no ghost cells in x, and otherwise row j.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    if (assumed == Spacing::even && !slab_.x_is_bounded) return visit(0, 0, slab_.nx * slab_.ny);
    for (int j = 0; j < slab_.ny; ++j) visit(j, slab_.velocity.strides.in_plane(0, j), slab_.nx);
  }

  /// The sum over a plane, weighted by area.
  double sum_of_predicted_u(int k) const {
    constexpr int ways = 16;  // Enough separate sums that no addition waits for the one before.
    std::array<double, ways> sums{};
    for_each_run([&](int j, Index offset, Index count) {
      const Real* const u = slab_.predicted.plane(k).u + offset;
      const double of_row = slab_.y_weights[j].of_centre;
      const auto weighted = [&](Index i) { return assumed == Spacing::even ? u[i] : u[i] * weights_of_u_[i] * of_row; };
      Index i = 0;
      for (; i + ways <= count; i += ways) {
        A2_UNROLLED
        for (int way = 0; way < ways; ++way) sums[way] += weighted(i + way);
      }
      for (; i < count; ++i) sums[0] += weighted(i);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  Real largest_cfl_rate(int k) const {
    const Triple<Real*> plane = slab_.velocity.plane(k);
    // Copies, which the reduction cannot alias. GCC would not vectorise it with objects in the loop's own body.
    const PlaneSpacing<Real> spacing = slab_.spacing;
    const Real inv_height = slab_.metrics[k].inv_height;
    const Real frame = slab_.physics.frame_velocity;
    Real of_plane = 0;
    for_each_run([&](int j, Index offset, int count) {
      const Real* const u = plane.u + offset;
      const Real* const v = plane.v + offset;
      const Real* const w = plane.w + offset;
      const auto rate_at = [=](int i) {
        auto [x, y] = spacing.template at<assumed>(i, j);
        return CflRate<Real>(x.inv_width(), y.inv_width(), inv_height, frame)(u[i], v[i], w[i]);
      };
      Real largest = of_plane;
#pragma omp simd reduction(max : largest)
      for (int i = 0; i < count; ++i) {
        const Real own = rate_at(i);
        largest = largest > own ? largest : own;
      }
      of_plane = largest;
    });
    return of_plane;
  }

  CpuPoisson<Real> poisson_;
  bool adjusts_prediction_;
  std::vector<double> weights_of_u_;  ///< Along x, packed for a vector loop.
  double flow_rate_ = 0;              ///< The sum of u times height, over the planes that this stage has passed on.
};

}  // namespace

template <class Real>
std::unique_ptr<FlowBackend<Real>> make_cpu_flow(Device& cpu, const FlowModel& model, const Subdomain& part,
                                                 const PlaneAxes& axes) {
  if (model.grid.has_even_planes()) return std::make_unique<CpuFlow<Real, Spacing::even>>(cpu, model, part, axes);
  return std::make_unique<CpuFlow<Real, Spacing::stretched>>(cpu, model, part, axes);
}

template std::unique_ptr<FlowBackend<float>> make_cpu_flow(Device&, const FlowModel&, const Subdomain&,
                                                           const PlaneAxes&);
template std::unique_ptr<FlowBackend<double>> make_cpu_flow(Device&, const FlowModel&, const Subdomain&,
                                                            const PlaneAxes&);

}  // namespace a2::flow
