// The equilibrium wall model for LES. The wall stress is that of a boundary layer which obeys Spalding's law (J. Appl.
// Mech. 28, 455, 1961), and has the resolved speed at a matching cell some way off the wall.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// Solves Spalding's law for the u+ at which u+ y+ equals `reynolds`. The first guess is within 10%, and Newton's
/// method ends within 1e-5.
A2_FORMULA double spalding_velocity(double reynolds) {
  constexpr double kappa = 0.41;
  constexpr double damping = 0.11859985678;  // exp(-kappa B), for the log law's intercept B = 5.2.
  double u = std::fmin(std::sqrt(reynolds), 2.2 * std::log(1 + reynolds) + 0.2);
  for (int iteration = 0; iteration < 3; ++iteration) {
    const double x = kappa * u;
    const double beyond_square = std::exp(x) - 1 - x - x * x / 2;
    const double y = u + damping * (beyond_square - x * x * x / 6);
    u -= (u * y - reynolds) / (y + u * (1 + damping * kappa * beyond_square));
  }
  return u;
}

/// A displacement, in cells.
struct CellOffset {
  int i, j, k;
};

/// A functor for each point of a wall, for one tangential component. It sets the ghost cell so that the viscous stress
/// on the wall is the model's.
template <class Real>
struct ImposeWallStress {
  Slab<Real> slab;
  Field<Real> own, other;             ///< This tangential component, and the other.
  CellOffset along_own, along_other;  ///< Their directions.
  double own_speed, other_speed;      ///< The wall's velocity along each.
  CellOffset first_matching;          ///< The matching cell of the functor's first point.
  Index to_inner, to_ghost;           ///< Offsets from a matching cell.
  double distance;                    ///< The matching cell's distance from the wall.
  double width_of_inner;              ///< The width of the cell beside the wall.

  A2_FORMULA void operator()(int i, int j, int k) const {
    constexpr double least_reynolds = 1e-6;
    const Cell cell = slab.cell(first_matching.i + i, first_matching.j + j, first_matching.k + k);
    Stencil<Real> q = other.around(cell);
    const CellOffset a = along_own;
    const CellOffset b = along_other;
    Real* const matching = &own.around(cell)();
    const double slip = *matching - own_speed;
    const double cross_slip =
        0.25 * (q() + q(-a.i, -a.j, -a.k) + q(b.i, b.j, b.k) + q(b.i - a.i, b.j - a.j, b.k - a.k)) - other_speed;
    const double speed = std::sqrt(slip * slip + cross_slip * cross_slip);
    const double reynolds = std::fmax(speed * distance / slab.physics.viscosity, least_reynolds);
    const double u_plus = spalding_velocity(reynolds);
    matching[to_ghost] = matching[to_inner] - width_of_inner * slip / distance * reynolds / (u_plus * u_plus);
  }
};

}  // namespace a2::flow
