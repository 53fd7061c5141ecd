// Formulas for `CellSums` that count only the fluid, beside solids.
#pragma once

#include "kernels/flow/operators/moments.hpp"

namespace a2::flow {

/// The fluid's share of a cell, with a flag in its sign.
class FluidCell {
 public:
  FluidCell() = default;
  FluidCell(double fluid, bool is_plain) : value_(static_cast<float>(is_plain ? fluid : -fluid)) {}

  A2_FORMULA double fluid() const { return std::fabs(value_); }
  /// Whether no solid is near, so that the plain divergence vanishes.
  A2_FORMULA bool is_plain() const { return value_ > 0; }

 private:
  float value_ = 0;
};

/// It reaches one cell beyond the slab on the low side of each axis.
using FluidField = Field<const FluidCell>;

/// A formula's values, times the fluid's share of the cell.
template <class Formula>
struct InFluid : Formula {
  FluidField fluid;

  A2_FORMULA auto operator()(const Cell& cell) const {
    using Values = decltype(Formula::operator()(cell));
    DoublesOf<Values> values = as_doubles(Formula::operator()(cell));
    A2_UNROLLED
    for (std::size_t n = 0; n < values.size(); ++n) values[n] *= fluid.around(cell)().fluid();
    return std::bit_cast<Values>(values);
  }
};

template <class Real>
struct FluidShareAt {
  Slab<Real> slab;
  FluidField fluid;

  A2_FORMULA double operator()(const Cell& cell) const { return fluid.around(cell)().fluid(); }
};

struct FluidMoments {
  PlaneMoments weighted;  ///< Each by the fluid's share of the volume around its own point. It has no divergence.
  double stored_u;        ///< With no weight.
};

template <class Real>
struct FluidMomentsAt {
  Slab<Real> slab;
  FluidField fluid;

  A2_FORMULA FluidMoments operator()(const Cell& cell) const {
    PlaneMoments m = moments_at<Spacing::stretched>(slab, slab.metrics[cell.k], cell);
    auto [x, y] = slab.spacing.at(cell.i, cell.j);
    Stencil<const FluidCell> shares = fluid.around(cell);
    const double per_area =
        1 / (slab.x_weights[cell.i].of_centre * slab.y_weights[cell.j].of_centre);  // As sums expect.
    const double own = shares().fluid() * per_area;
    const double of_u = x.by_width(shares(-1, 0, 0).fluid() * per_area, own) / 2;
    const double of_v = y.by_width(shares(0, -1, 0).fluid() * per_area, own) / 2;
    const double of_w = (shares(0, 0, -1).fluid() * per_area + own) / 2;
    return {{m.u * of_u, m.v * of_v, m.w * of_w, m.p * own, m.uu * of_u, m.vv * of_v, m.ww * of_w, m.pp * own,
             m.uv * own, m.uw * of_w, m.vw * of_w, 0},
            m.u * per_area};
  }
};

/// A reduction over each lane of each row: the largest divergence away from the solids.
template <class Real>
struct LargestDivergence {
  static constexpr Combine how = Combine::maximum;

  Slab<Real> slab;
  FluidField fluid;
  int lanes;

  A2_FORMULA double operator()(Index item) const {
    const auto j = static_cast<int>(item / lanes % slab.ny);
    const auto k = static_cast<int>(item / lanes / slab.ny);
    const PlaneMetrics<Real> plane = slab.metrics[k];
    Real largest = 0;
    for (auto i = static_cast<int>(item % lanes); i < slab.nx; i += lanes) {
      const Cell cell = slab.cell(i, j, k);
      auto [x, y] = slab.spacing.at(i, j);
      const Real own =
          std::fabs(divergence_times_height(slab.velocity.around(cell), x.inv_width(), y.inv_width(), plane.height));
      if (own > largest && fluid.around(cell)().is_plain()) largest = own;
    }
    return largest * plane.inv_height;
  }
};

}  // namespace a2::flow
