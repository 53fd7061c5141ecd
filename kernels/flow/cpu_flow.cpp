// The CPU back end. A stage passes over memory twice, doing all it can to a plane while that plane is in cache:
// upwards for momentum, divergence, transform and elimination; downwards for substitution, transform and correction.
#include <algorithm>

#include "kernels/flow/backend.hpp"
#include "kernels/flow/momentum.hpp"
#include "kernels/poisson/cpu_transform.hpp"

namespace a2 {
namespace {

constexpr Index cache_line = 8;

/// A plane's old velocity is dead once the plane above it is predicted, so the prediction is stored in the same array,
/// two planes lower. The correction, going down, moves it back.
constexpr int prediction_shift = 2;

/// Applies a formula to row j of plane k. The vector loop runs over the whole row as if it did not wrap, which keeps it
/// aligned and free of a remainder. The two end cells are computed before it overwrites anything, and stored after.
template <class Formula>
A2_FORMULA void apply_to_row(const Slab& slab, const Formula& formula, int j, int k) {
  const int nx = slab.nx;
  const Cell first = slab.cell(0, j, k);
  const Cell last = slab.cell(nx - 1, j, k);
  const auto at_first = formula(first);
  const auto at_last = formula(last);
  A2_INDEPENDENT
  for (int i = 0; i < nx; ++i) {
    const Cell cell{i, j, k, i - 1, i + 1, first.south, first.north};
    formula.store(cell, formula(cell));
  }
  formula.store(first, at_first);
  formula.store(last, at_last);
}

/// Takes the formula by value: no store can alias a local copy, so its coefficients stay in registers.
template <class Formula>
void apply_to_plane(const Slab& slab, const Formula formula, int k) {
  for (int j = 0; j < slab.ny; ++j) apply_to_row(slab, formula, j, k);
}

/// Sums moments down the columns of a plane, which vectorises along x.
struct ColumnSums {
  Slab slab;
  PlaneMetrics plane;
  double* sums;  ///< [moment][i]

  A2_FORMULA Moments load(int i) const {
    Moments total;
#pragma GCC unroll 16
    for (int m = 0; m < moment::count; ++m) total[m] = sums[Index{m} * slab.nx + i];
    return total;
  }
  A2_FORMULA Moments operator()(const Cell& cell) const {
    Moments total = load(cell.i);
    accumulate(total, moments_at(slab, plane, cell));
    return total;
  }
  A2_FORMULA void store(const Cell& cell, const Moments& total) const {
#pragma GCC unroll 16
    for (int m = 0; m < moment::count; ++m) sums[Index{m} * slab.nx + cell.i] = total[m];
  }
};

class CpuFlow final : public FlowBackend {
 public:
  CpuFlow(Device& cpu, const Grid& grid, Range planes, const Physics& physics)
      : FlowBackend(cpu, grid, planes, physics,
                    {grid.x.eigenvalues(grid.x.cells()), grid.y.eigenvalues(grid.y.cells() / 2 + 1)}),
        rungs_(grid.rungs(planes)),
        factors_(cpu, rungs_, modes()),
        transform_(cpu, slab_.nx, slab_.ny),
        scratch_strides_{CpuTransform::row_pitch(slab_.nx), Index{slab_.ny} * CpuTransform::row_pitch(slab_.nx)},
        spectrum_stride_(round_up(modes().lines(), cache_line)),
        spectra_(cpu, "the pressure", (slab_.nz + 1) * spectrum_stride_),
        work_spectrum_(cpu, "a scratch spectrum", modes().lines()),
        load_(cpu, "a scratch plane", scratch_strides_.plane),
        pressures_(cpu, "two scratch planes", cache_line + 2 * scratch_strides_.plane) {
    // The padding keeps neighbouring planes in different cache sets, and gives a row's last vector something to read.
    const Strides strides{slab_.nx, round_up(grid.plane_cells(), cache_line) + 5 * cache_line};
    slab_.velocity = allocate("the velocity", strides, {-1 - prediction_shift, slab_.nz + 1});
    slab_.predicted = slab_.velocity.shifted(-prediction_shift);
    slab_.tendency = allocate("the tendency", strides, {0, slab_.nz});
    slab_.pressure = {spectrum(0), {slab_.nx, spectrum_stride_}};
  }

  void predict(RkStage stage, const Hook& on_bulk_velocity) override {
    const double dt = slab_.controls->next.dt;
    double flow_rate = 0;
    for (int k = 0; k < slab_.nz; ++k) {
      device_.phases().enter("momentum");
      with_predictor(stage, [&]<class Formula>(Formula*) { apply_to_plane(slab_, Formula(slab_, stage, dt, k), k); });
      if (slab_.physics.holds_bulk_velocity) flow_rate += sum_of_predicted_u(k) * slab_.metrics[k].height;
      load_plane(stage.span(dt), k - 1);
    }
    slab_.controls->bulk_velocity = flow_rate * slab_.inv_volume;
    on_bulk_velocity();
    std::fill_n(slab_.predicted.shifted(slab_.nz).values.w, plane_cells(), 0.0);
    load_plane(stage.span(dt), slab_.nz - 1);
  }

  void correct(RkStage stage, const Hook& on_edges) override {
    const double span = stage.span(slab_.controls->next.dt);
    double* own = pressures_.data() + cache_line;
    double* below = own + scratch_strides_.plane;
    double crossing_rate = 0;
    solve_plane(slab_.nz - 1, own);
    for (int k = slab_.nz - 1; k >= 0; --k, std::swap(own, below)) {
      solve_plane(k - 1, below);
      device_.phases().enter("correction");
      apply_to_plane(slab_, Corrector(slab_, span, scratch_plane(own), scratch_plane(below), k), k);
      if (!stage.is_last) continue;
      crossing_rate = std::max(crossing_rate, largest_crossing_rate(k));
      keep_pressure(own, k);
    }
    if (stage.is_last) slab_.controls->clock.crossing_rate = crossing_rate;
    on_edges();
  }

  std::vector<Moments> measure() override {
    std::vector<Moments> planes(slab_.nz);
    std::vector<double> sums(Index{moment::count} * slab_.nx);
    for (int k = 0; k < slab_.nz; ++k) {
      std::ranges::fill(sums, 0.0);
      const ColumnSums columns{slab_, slab_.metrics[k], sums.data()};
      apply_to_plane(slab_, columns, k);
      for (int i = 0; i < slab_.nx; ++i) accumulate(planes[k], columns.load(i));
    }
    return planes;
  }

  Ends ends() const override { return {spectrum(-1), spectrum(slab_.nz - 1)}; }
  std::string pressure_solver() const override { return "FFTW, tridiagonal sweep"; }

 private:
  Index plane_cells() const { return Index{slab_.nx} * slab_.ny; }
  double* spectrum(int k) const { return spectra_.data() + (k + 1) * spectrum_stride_; }

  /// A field whose every plane is this one.
  Field scratch_plane(double* values) const { return {values, {scratch_strides_.row, 0}}; }

  /// Calls `visit(pivot, line)` for each line of inner plane k.
  template <class Visit>
  A2_FORMULA void for_each_line(int k, const Visit& visit) const {
    const PivotTable table = factors_.table();
    for (int r = 0; r < table.rows; ++r) {
      const Pivot* pivots = table.row(k, r);
      const Index first = Index{2} * r * table.columns;
      A2_INDEPENDENT
      for (Index c = 0; c < table.columns; ++c) {
        const Pivot pivot{pivots[c].inverse, pivots[c].link_to_low};
        visit(pivot, first + 2 * c);
        visit(pivot, first + 2 * c + 1);
      }
    }
  }

  /// Finds plane k's load, transforms it and eliminates the plane.
  void load_plane(double span, int k) {
    device_.phases().enter("divergence");
    apply_to_plane(slab_, PressureLoad(slab_, PressureLoad::scale(slab_, span), scratch_plane(load_.data()), k), k);

    device_.phases().enter("transforms");
    double* const load = k < 0 ? spectrum(k) : work_spectrum_.data();
    transform_.forward(load_.data(), load);
    if (k < 0) return;

    device_.phases().enter("tridiagonal");
    double* const own = spectrum(k);
    double* const low = spectrum(-1);
    const double* const below = k > 0 ? spectrum(k - 1) : load;
    const double link = k > 0 ? rungs_[k].link : 0;
    if (k == slab_.nz - 1) {
      for (Index line = 0; line < work_spectrum_.size(); ++line) own[line] = load[line] + link * below[line];
    } else {
      for_each_line(k, [=](Pivot pivot, Index n) { own[n] = eliminate(pivot, load[n], link * below[n], low[n]); });
    }
  }

  /// Finds plane k's pressure. `work_spectrum_` carries the spectrum from each plane to the one below.
  void solve_plane(int k, double* pressure) {
    device_.phases().enter("tridiagonal");
    double* const solved = work_spectrum_.data();
    const double* const own = spectrum(k);
    if (k < 0 || k == slab_.nz - 1) {
      std::copy_n(own, work_spectrum_.size(), solved);
    } else {
      const double* const low = spectrum(-1);
      const double link = rungs_[k + 1].link;
      for_each_line(k, [=](Pivot pivot, Index n) { solved[n] = substitute(pivot, own[n], link * solved[n], low[n]); });
    }
    device_.phases().enter("transforms");
    transform_.inverse(solved, pressure);
  }

  /// Plane k's spectrum is spent by now, and the pressure takes its place.
  void keep_pressure(const double* pressure, int k) {
    device_.copy_rows({slab_.pressure.plane(k), slab_.nx * sizeof(double), pressure,
                       scratch_strides_.row * sizeof(double), slab_.nx * sizeof(double),
                       static_cast<std::size_t>(slab_.ny)});
  }

  double sum_of_predicted_u(int k) const {
    const double* const u = slab_.predicted.shifted(k).values.u;
    const Index count = plane_cells();
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index n = 0; n < count; ++n) sum += u[n];
    return sum;
  }

  double largest_crossing_rate(int k) const {
    const Triple<double*> plane = slab_.velocity.shifted(k).values;
    const CrossingRate rate(slab_, k);
    const Index count = plane_cells();
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (Index n = 0; n < count; ++n)
      largest = combine(Combine::maximum, largest, rate(plane.u[n], plane.v[n], plane.w[n]));
    return largest;
  }

  std::vector<Rung> rungs_;
  SlabFactors factors_;
  CpuTransform transform_;
  Strides scratch_strides_;
  Index spectrum_stride_;
  Buffer<double> spectra_;
  Buffer<double> work_spectrum_;
  Buffer<double> load_;
  Buffer<double> pressures_;
};

}  // namespace

std::unique_ptr<FlowBackend> make_cpu_flow(Device& cpu, const Grid& grid, Range planes, const Physics& physics) {
  return std::make_unique<CpuFlow>(cpu, grid, planes, physics);
}

}  // namespace a2
