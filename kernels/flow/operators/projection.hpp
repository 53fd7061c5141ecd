// The fractional-step projection (Chorin, Math. Comp. 22, 745, 1968; Kim and Moin, J. Comput. Phys. 59, 308, 1985):
// lap p = div u* / stage_dt, and then u = u* - stage_dt grad p. The CFL rate is found as the velocity is corrected.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// div u at a cell's centre, times the cell's height, from the velocities through its low and high faces.
template <class Real>
A2_FORMULA Real divergence_times_height(const Triple<Real>& low, const Triple<Real>& high, Real inv_dx, Real inv_dy,
                                        Real height) {
  return ((high.u - low.u) * inv_dx + (high.v - low.v) * inv_dy) * height + (high.w - low.w);
}

/// div u times the cell's height, from the velocity around the cell. Reads one halo plane above.
template <class Real>
A2_FORMULA Real divergence_times_height(const Triple<Stencil<Real>>& velocity, Real inv_dx, Real inv_dy, Real height) {
  const auto& [u, v, w] = velocity;
  return divergence_times_height<Real>({u(), v(), w()}, {u(1, 0, 0), v(0, 1, 0), w(0, 0, 1)}, inv_dx, inv_dy, height);
}

/// The Poisson equation's right-hand side in one plane, k from -1 to nz - 1.
///
/// The predicted velocity is never exchanged. Its halo must read as zero, so the top plane lacks the flux through the
/// slab's top face. The rank above finds just that flux on its plane -1, and the two are added on the slabs' interface.
template <class Real, Spacing assumed = Spacing::stretched>
class PoissonRhs {
 public:
  /// The factor of the divergence, for a solver of -lap p whose transforms do not normalise. After a blow-up the stage
  /// takes no time, and nothing is corrected.
  A2_FORMULA static Real scale(const SlabCells& slab, double stage_dt) {
    return stage_dt > 0 ? -1 / (stage_dt * slab.nx * slab.ny) : 0;
  }

  A2_FORMULA PoissonRhs(const Slab<Real>& slab, Real scale, Field<Real> rhs, int k)
      : predicted_(slab.predicted), rhs_(rhs), spacing_(slab.spacing), height_(slab.metrics[k].height), scale_(scale) {}

  A2_FORMULA Real operator()(const Cell& cell) const {
    auto [x, y] = spacing_.template at<assumed>(cell.i, cell.j);
    return scale_ * divergence_times_height(predicted_.around(cell), x.inv_width(), y.inv_width(), height_);
  }

  A2_FORMULA void store(const Cell& cell, Real value) const { rhs_.around(cell)() = value; }

 private:
  VectorField<Real> predicted_;
  Field<Real> rhs_;
  PlaneSpacing<Real> spacing_;
  Real height_, scale_;
};

/// Subtracts the pressure gradient in one plane, with the uniform one that holds the flow rate.
template <class Real>
class Correction {
 public:
  A2_FORMULA Correction(const Slab<Real>& slab, Real stage_dt, int k)
      : Correction(slab, stage_dt,
                   slab.physics.holds_bulk_velocity ? slab.physics.bulk_velocity - slab.controls->bulk_velocity : 0,
                   k) {}
  A2_FORMULA Correction(const Slab<Real>& slab, Real stage_dt, Real bulk_deficit, int k)
      : stage_dt_(stage_dt),
        weight_of_w_(stage_dt * slab.metrics[k].inv_gap * slab.metrics[k].wall_mask),
        bulk_deficit_(bulk_deficit) {}

  /// The deficit joins the gradient first: alone, it may be less than the last digit of u.
  template <class Number, class Values, class InPlane>
  A2_FORMULA Triple<Number> operator()(Triple<Number> predicted, Values p, Number p_below, InPlane spacing) const {
    return {predicted.u + (bulk_deficit_ - stage_dt_ * spacing.x.inv_gap() * (p() - p(-1, 0, 0))),  //
            predicted.v - stage_dt_ * spacing.y.inv_gap() * (p() - p(0, -1, 0)),                    //
            predicted.w - weight_of_w_ * (p() - p_below)};
  }

 private:
  Real stage_dt_, weight_of_w_, bulk_deficit_;
};

/// The pressure, from what it was and what a projection has solved for.
template <class Real>
A2_FORMULA Real updated_pressure(bool is_increment, const Real& before, Real solved) {
  return is_increment ? before + solved : solved;
}

/// The sum of |u_i| / dx_i, relative to the grid: the CFL number of a step of 1.
template <class Real>
struct CflRate {
  Triple<Real> per_length;
  Real frame_velocity;

  A2_FORMULA CflRate(Real inv_dx, Real inv_dy, Real inv_dz, Real frame)
      : per_length{inv_dx, inv_dy, inv_dz}, frame_velocity(frame) {
    // Too small to limit dt, but enough for a runaway along a flat axis to count as a blow-up.
    const Real least = Real(1e-12) * inv_dz;
    per_length.u = inv_dx > 0 ? inv_dx : least;
    per_length.v = inv_dy > 0 ? inv_dy : least;
  }

  template <class InPlane>
  A2_FORMULA CflRate(const Slab<Real>& slab, InPlane spacing, int k)
      : CflRate(spacing.x.inv_width(), spacing.y.inv_width(), slab.metrics[k].inv_height, slab.physics.frame_velocity) {
  }

  A2_FORMULA Real operator()(Real u, Real v, Real w) const {
    return never_dropped(std::fabs(u - frame_velocity) * per_length.u + std::fabs(v) * per_length.v +
                         std::fabs(w) * per_length.w);
  }
};

}  // namespace a2::flow
