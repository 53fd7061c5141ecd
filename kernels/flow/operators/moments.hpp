// The first and second moments of the velocity and the pressure in each plane, from which the history and the mean
// profiles follow.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/flow/operators/projection.hpp"

namespace a2::flow {

/// Sums or means over a plane. Those with w lie on the plane's low face, and the others at its centre. Checkpoints
/// store the members in this order.
struct PlaneMoments {
  double u, v, w, p;
  double uu, vv, ww, pp;
  double uv, uw, vw;
  double max_divergence;

  /// Calls `visit` with each member but the maximum, and with the same member of any others.
  template <class Visit, class... Others>
  A2_FORMULA void for_each_sum(Visit visit, const Others&... others) {
    visit(u, others.u...), visit(v, others.v...), visit(w, others.w...), visit(p, others.p...);
    visit(uu, others.uu...), visit(vv, others.vv...), visit(ww, others.ww...), visit(pp, others.pp...);
    visit(uv, others.uv...), visit(uw, others.uw...), visit(vw, others.vw...);
  }

  A2_FORMULA void accumulate(const PlaneMoments& part) {
    for_each_sum([](double& sum, double more) { sum += more; }, part);
    max_divergence = combine(Combine::maximum, max_divergence, part.max_divergence);
  }
};

/// One cell's moments. Cross products are interpolated as the momentum fluxes are, so stress balances close exactly.
template <class Real>
A2_FORMULA PlaneMoments moments_at(const Slab<Real>& slab, const PlaneMetrics<Real>& plane, const Cell& cell) {
  Triple<Stencil<Real>> velocity = slab.velocity.around(cell);
  auto [u, v, w] = slab.velocity.load(cell).template as<double>();
  const double p = slab.pressure.around(cell)();
  const Real divergence = divergence_times_height(velocity, slab.inv_dx, slab.inv_dy, plane.height);
  return {.u = u,
          .v = v,
          .w = w,
          .p = p,
          .uu = u * u,
          .vv = v * v,
          .ww = w * w,
          .pp = p * p,
          .uv = 0.25 * (velocity.u(0, -1, 0) + u) * (velocity.v(-1, 0, 0) + v),
          .uw = 0.25 * (velocity.u(0, 0, -1) + u) * (velocity.w(-1, 0, 0) + w),
          .vw = 0.25 * (velocity.v(0, 0, -1) + v) * (velocity.w(0, -1, 0) + w),
          .max_divergence = std::fabs(divergence) * plane.inv_height};
}

}  // namespace a2::flow
