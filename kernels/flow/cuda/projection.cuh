// The projection's kernels on a GPU, on either side of the Poisson solve. prediction.cuh does their work where it can.
#pragma once

#include "kernels/device/cuda/combine.cuh"
#include "kernels/flow/cuda/march.cuh"
#include "kernels/flow/operators/projection.hpp"
#include "kernels/flow/poisson/transform_order.hpp"
#include "kernels/flow/solids/forcing.hpp"

namespace a2::flow {

/// Writes one cell's right-hand side of the Poisson equation, with no flux through the domain's faces or a cut.
template <class Real>
A2_FORMULA void write_rhs(const Slab<Real>& slab, Real scale, const Cell& cell, Real inv_dx, Real inv_dy, Real source,
                          const Stencil<Real>& rhs) {
  const auto [u, v, w] = slab.predicted.around(cell);
  const PlaneMetrics<Real> plane = slab.metrics[cell.k];
  const Triple<Real> low{cell.west < 0 ? 0 : u(), cell.south < 0 ? 0 : v(), w() * plane.wall_mask};
  const Triple<Real> high{cell.east == slab.nx ? 0 : u(1, 0, 0), cell.north == slab.ny ? 0 : v(0, 1, 0),
                          cell.k + 1 == slab.nz ? 0 : w(0, 0, 1)};
  rhs() = scale * (divergence_times_height(low, high, inv_dx, inv_dy, plane.height) + source * plane.height);
  if (cell.k == 0) rhs(0, 0, -1) = scale * low.w;
}

/// Does that for all cells. It also sums the
/// flow rate, since it reads u anyway.
template <class Real>
__global__ __launch_bounds__(tile_threads) void find_poisson_rhs(Slab<Real> slab, const __grid_constant__ Tiling tiling,
                                                                 RkStage stage, Field<Real> rhs, double* partials) {
  const Column column(slab, tiling);
  Cell in_transform = cell_in_transform(slab, column.first());
  const Real scale = PoissonRhs<Real>::scale(slab, stage.stage_dt(slab.controls->next.dt));
  const auto [x, y] = slab.spacing.at(min(column.first().i, slab.nx - 1), min(column.first().j, slab.ny - 1));
  const Real inv_dx = x.inv_width();
  const Real inv_dy = y.inv_width();
  double flow_rate = 0;
  column.march([&](const Cell& cell) {
    flow_rate += slab.predicted[0].around(cell)() * slab.metrics[cell.k].height;
    in_transform.k = cell.k;
    write_rhs<Real>(slab, scale, cell, inv_dx, inv_dy, 0, rhs.around(in_transform));
  });
  if (slab.physics.holds_bulk_velocity)
    leave_partial<tile_threads>(Combine::sum, flow_rate * slab.weight_of_u(x.n, y.n) * slab.inv_volume, partials);
}

/// A functor for the solids' surface cells and the lanes of their runs, which writes the right-hand side there again.
template <class Real>
struct RewriteRhs {
  Slab<Real> slab;
  SolidLists<Real> lists;
  const SurfaceImbalance* imbalance;
  Field<Real> rhs;
  RkStage stage;

  __host__ __device__ void operator()(Index item) const {
    Cell cell{};
    if (!find_listed_cell(slab, lists, item, cell)) return;
    const auto [x, y] = slab.spacing.at(cell.i, cell.j);
    write_rhs<Real>(slab, PoissonRhs<Real>::scale(slab, stage.stage_dt(slab.controls->next.dt)), cell, x.inv_width(),
                    y.inv_width(), item < lists.cell_count ? source_in_cell(lists, *imbalance, item) : 0,
                    rhs.around(cell_in_transform(slab, cell)));
  }
};

/// A functor for each cell beside an open face or a cut, which adds the flux through that to the right-hand side.
template <class Real>
struct AddFaceFlux {
  Slab<Real> slab;
  Field<Real> rhs;
  RkStage stage;
  int axis, side;

  __host__ __device__ void operator()(int i, int j, int k) const {
    const Triple<int> step{axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0};
    i += step.u * (slab.nx - 1);
    j += step.v * (slab.ny - 1);
    k += step.w * (slab.nz - 1);
    const Real outwards = (2 * side - 1) * slab.predicted[axis].at(i + step.u, j + step.v, k + step.w);
    const Triple<Real> high{axis == 0 ? outwards : 0, axis == 1 ? outwards : 0, axis == 2 ? outwards : 0};
    const auto [x, y] = slab.spacing.at(i, j);
    rhs.at(column_in_transform(slab, i), row_in_transform(slab, j), k) +=
        PoissonRhs<Real>::scale(slab, stage.stage_dt(slab.controls->next.dt)) *
        divergence_times_height({}, high, x.inv_width(), y.inv_width(), slab.metrics[k].height);
  }
};

/// Subtracts the gradient of the Poisson solver's solution, and accepts the scalars' predictions, unless those already
/// are in place. It can also keep the solution as the pressure. After a last stage, it finds the largest CFL rate.
template <class Real, Spacing assumed>
__global__ __launch_bounds__(tile_threads) void correct_velocity(Slab<Real> slab, const __grid_constant__ Tiling tiling,
                                                                 RkStage stage, Field<Real> solved, bool keeps_pressure,
                                                                 double* partials) {
  const Column column(slab, tiling);
  const Real stage_dt = stage.stage_dt(slab.controls->next.dt);
  const int scalars = slab.predicted.values.u == slab.velocity.values.u ? 0 : slab.scalar_count;
  Cell in_transform = cell_in_transform(slab, column.first());
  Real largest = 0;
  column.march([&](const Cell& cell) {
    const Correction<Real> correction(slab, stage_dt, cell.k);
    const auto spacing = slab.spacing.template at<assumed>(cell.i, cell.j);
    const CflRate<Real> rate(slab, spacing, cell.k);
    in_transform.k = cell.k;
    const Stencil<Real> p = solved.around(in_transform);
    const Triple<Real> velocity = correction(slab.predicted.load(cell), p, p(0, 0, -1), spacing);
    if (keeps_pressure) {
      Real& pressure = slab.pressure.around(cell)();
      pressure = updated_pressure(slab.solves_for_increment(stage), pressure, p());
    }
    slab.velocity.store(cell, velocity);
#pragma unroll 1
    for (int n = 0; n < scalars; ++n) slab.scalars[n].now.around(cell)() = slab.scalars[n].predicted.around(cell)();
    largest = max(largest, rate(velocity.u, velocity.v, velocity.w));
  });
  if (stage.is_last) leave_partial<tile_threads>(Combine::maximum, largest, partials);
}

}  // namespace a2::flow
