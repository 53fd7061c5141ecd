// The functors that impose the solids on a stage's prediction.
//
// A point in the fluid sees a surface at its true distance along each grid line (Gibou, Fedkiw, Cheng and Kang, J.
// Comput. Phys. 176, 205, 2002). That adds -rate (u - target) to its tendency, which is taken implicitly, so no
// distance limits dt (Luchini and others, J. Comput. Phys. 539, 114245, 2025). In a solid the rate is infinite.
#pragma once

#include <cmath>

#include "kernels/flow/operators/projection.hpp"
#include "kernels/flow/poisson/transform_order.hpp"
#include "kernels/flow/solids/lists.hpp"

namespace a2::flow {

/// A guess of what the projection is about to add to the velocity. A forced point gets the value that it should have
/// after that, so the flow leaks through a solid only by the guess's error, and a steady flow not at all.
///
/// The guess is the mean pressure since the step began, or for the first stage the last pressure. With implicit
/// diffusion the prediction already holds it.
template <class Real>
struct PressureGuess {
  Field<Real> pressure;
  bool is_in_transform_order = false;
  double share_of_stage = 1;    ///< The time for which that pressure acts, over the stage's.
  double share_of_deficit = 0;  ///< The uniform velocity, over that which last restored the flow rate.
  bool has_driving_force = true;

  A2_FORMULA Correction<Real> in_plane(const Slab<Real>& slab, RkStage stage, int k) const {
    const Controls& controls = *slab.controls;
    const double duration = share_of_stage * stage.stage_dt(controls.next.dt);
    const double uniform = has_driving_force ? duration * controls.clock.driving_force
                                             : share_of_deficit * (slab.physics.bulk_velocity - controls.bulk_velocity);
    return {slab, Real(duration), Real(slab.physics.holds_bulk_velocity ? uniform : 0), k};
  }

  A2_FORMULA Triple<Real> operator()(const Slab<Real>& slab, const Correction<Real>& correction,
                                     const Cell& cell) const {
    Stencil<Real> p = pressure.around(is_in_transform_order ? cell_in_transform(slab, cell) : cell);
    return correction(Triple<Real>{}, p, p(0, 0, -1), slab.spacing.at(cell.i, cell.j));
  }
};

/// The factor on each field's change in each cell, for implicit diffusion. It is null without that.
template <class Real>
struct Inertia {
  Real* values;  ///< [field][k][j][i]

  A2_FORMULA Field<Real> of(const SlabCells& slab, int field) const {
    const Index plane = Index{slab.nx} * slab.ny;
    return {values + field * plane * slab.nz, {slab.nx, plane}};
  }
  A2_FORMULA void set(const SlabCells& slab, int field, const Cell& cell, Real value) const {
    if (values != nullptr) of(slab, field).around(cell)() = value;
  }
};

/// A slab's lists on the device, with the arrays of `SolidArray` that the forcing reads.
template <class Real>
struct SolidLists {
  const ForcedPoint* points;
  const Real *rates, *targets, *lagged;
  const SolidRun* runs;
  const int* run_scalars;  ///< [run][scalar]: where `given` has the value that is held, or -1 if there is none.
  const Real* given;
  const SurfaceCell* cells;
  const Real* sources;
  Index point_count, run_count, cell_count;
  Inertia<Real> inertia;
};

/// A scalar's next value inside a solid that gives its flux. It tends to the fluid's nearby, since probes, pictures and
/// other grids interpolate across the surface.
template <class Real>
A2_FORMULA Real relaxed_in_solid(const Stencil<Real>& s) {
  return (s(-1, 0, 0) + s(1, 0, 0) + s(0, -1, 0) + s(0, 1, 0) + s(0, 0, -1) + s(0, 0, 1) + 2 * s()) / 8;
}

/// A functor for each point, and then for each lane of each run. It returns what it adds to the mean of u.
template <class Real>
struct ForceVelocity {
  static constexpr Combine how = Combine::sum;

  Slab<Real> slab;
  SolidLists<Real> lists;
  PressureGuess<Real> guess;
  RkStage stage;
  bool changes_base = false;  ///< Whether a GPU's later stages start from a base, which must get the change too.

  Index items() const { return lists.point_count + lists.run_count * lanes_of_a_run; }

  A2_FORMULA double operator()(Index item) const {
    if (item < lists.point_count) return force_point(guess.in_plane(slab, stage, lists.points[item].k), item);
    const Index run = (item - lists.point_count) / lanes_of_a_run;
    const auto lane = static_cast<int>((item - lists.point_count) % lanes_of_a_run);
    const auto [i, j, k, count] = lists.runs[run];
    if (lane >= count) return 0;
    const Cell cell = slab.cell(i + lane, j, k);
    const Real before = slab.physics.holds_bulk_velocity ? slab.predicted[0].around(cell)() : 0;
    for (int n = 0; n < slab.scalar_count; ++n) hold_scalar(run, n, cell);
    return share_of_mean(cell) * (hold_at_rest(guess.in_plane(slab, stage, k), cell) - before);
  }

  A2_FORMULA double force_point(const Correction<Real>& correction, Index n) const {
    const auto [i, j, k, component] = lists.points[n];
    const Cell cell = slab.cell(i, j, k);
    const auto guessed = [&] { return guess(slab, correction, cell); };  // Each branch loads only what it needs.
    const Real projected = component == 0 ? guessed().u : (component == 1 ? guessed().v : guessed().w);
    const Real rate = lists.rates[n];
    const Real target = lists.targets[n];
    const Real stage_dt = (stage.gamma + stage.zeta) * slab.controls->next.dt;
    Real& value = slab.predicted[component].around(cell)();
    const Real before = value;
    if (std::isinf(rate)) {
      value = target - projected;
    } else {
      const Real inertia = 1 + stage_dt * rate;
      const Real change = stage_dt * (lists.lagged[n] + rate * (target - (before + projected))) / inertia;
      value = before + change;
      if (changes_base) slab.tendency[component].around(cell)() += change;
      lists.inertia.set(slab, component, cell, inertia);
    }
    return component == 0 ? share_of_mean(cell) * (value - before) : 0;
  }

  /// Returns the new u.
  A2_FORMULA Real hold_at_rest(const Correction<Real>& correction, const Cell& cell) const {
    auto [u, v, w] = guess(slab, correction, cell);
    slab.predicted.store(cell, {-u, -v, -w});
    return -u;
  }

  A2_FORMULA void hold_scalar(Index run, int n, const Cell& cell) const {
    const int held = lists.run_scalars[run * slab.scalar_count + n];
    const Scalar<Real>& scalar = slab.scalars[n];
    scalar.predicted.around(cell)() = held < 0 ? relaxed_in_solid<Real>(scalar.now.around(cell)) : lists.given[held];
  }

 private:
  A2_FORMULA double share_of_mean(const Cell& cell) const {
    return slab.weight_of_u(cell.i, cell.j) * slab.metrics[cell.k].height * slab.inv_volume;
  }
};

/// The cell of a functor's item, if its items are the surface cells and then the lanes of the runs.
template <class Real>
A2_FORMULA bool find_listed_cell(const SlabCells& slab, const SolidLists<Real>& lists, Index item, Cell& cell) {
  if (item < lists.cell_count) {
    const auto [i, j, k, kind] = lists.cells[item];
    cell = slab.cell(i, j, k);
    return true;
  }
  const auto lane = static_cast<int>((item - lists.cell_count) % lanes_of_a_run);
  const auto [i, j, k, count] = lists.runs[(item - lists.cell_count) / lanes_of_a_run];
  cell = slab.cell(i + lane, j, k);
  return lane < count;
}

/// The volume that the moving surfaces would take out of the fluid in unit time, as where a wheel meets a wall, and the
/// volume of the cells that make up for it. Without that, the pressure would have no solution.
struct SurfaceImbalance {
  double flux;
  double volume;
};

/// What a surface cell adds to the divergence of the predicted velocity.
template <class Real>
A2_FORMULA Real source_in_cell(const SolidLists<Real>& lists, const SurfaceImbalance& imbalance, Index n) {
  const bool makes_up = lists.cells[n].kind == SurfaceCell::beside_moving_solid;
  return lists.sources[n] - (makes_up ? Real(imbalance.flux / imbalance.volume) : 0);
}

/// A reduction over the surface cells.
template <class Real>
struct SumImbalance {
  static constexpr Combine how = Combine::sum;

  Slab<Real> slab;
  SolidLists<Real> lists;

  A2_FORMULA SurfaceImbalance operator()(Index n) const {
    const auto [i, j, k, kind] = lists.cells[n];
    const double volume = slab.widths[0][i] * slab.widths[1][j] * slab.widths[2][k];
    return {kind == SurfaceCell::closed ? lists.sources[n] * volume : 0,
            kind == SurfaceCell::beside_moving_solid ? volume : 0};
  }
};

/// A functor for the surface cells and the lanes of the runs. As on the domain's walls, no subgrid stress crosses a
/// surface.
template <class Real>
struct ClearEddyViscosity {
  Slab<Real> slab;
  SolidLists<Real> lists;

  A2_FORMULA void operator()(Index item) const {
    if (Cell cell{}; find_listed_cell(slab, lists, item, cell)) slab.eddy_viscosity.around(cell)() = 0;
  }
};

/// A reduction over the items of `ForceVelocity`: the greatest speed at which fluid moves through a solid.
template <class Real>
struct LargestLeak {
  static constexpr Combine how = Combine::maximum;

  Slab<Real> slab;
  SolidLists<Real> lists;

  A2_FORMULA double operator()(Index item) const {
    if (item < lists.point_count) {
      const auto [i, j, k, component] = lists.points[item];
      const Real leak = slab.velocity[component].at(i, j, k) - lists.targets[item];
      return std::isinf(lists.rates[item]) ? never_dropped(std::fabs(leak)) : 0;
    }
    Cell cell{};
    if (!find_listed_cell(slab, lists, item - lists.point_count + lists.cell_count, cell)) return 0;
    auto [u, v, w] = slab.velocity.load(cell);
    return never_dropped(std::max(std::fabs(u), std::max(std::fabs(v), std::fabs(w))));
  }
};

}  // namespace a2::flow
