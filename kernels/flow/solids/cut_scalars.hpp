// A scalar's equation in the cells that a surface cuts. A given value acts along links, as no slip does. A given flux
// acts through the faces' apertures (Purvis and Burkhalter, AIAA J. 17, 288, 1979).
#pragma once

#include "kernels/flow/solids/forcing.hpp"
#include "kernels/flow/statistics/sides.hpp"

namespace a2::flow {

/// A functor for each `ScalarCell`, which replaces its prediction. The velocity must be corrected.
template <class Real>
struct PredictCutScalars {
  Slab<Real> slab;
  RkStage stage;
  const ScalarCell* cells;
  const Real *targets, *gains, *face_fluxes;
  Real* tendencies;  ///< Those of the previous stage.
  Inertia<Real> inertia;

  A2_FORMULA void operator()(Index n) const {
    const ScalarCell& own = cells[n];
    const Scalar<Real>& scalar = slab.scalars[own.scalar];
    const Cell cell = slab.cell(own.i, own.j, own.k);
    Real& predicted = scalar.predicted.around(cell)();
    if (own.is_held) {
      predicted = targets[n];
      return;
    }
    if (own.inv_capacity == 0) {
      predicted = value_in_solid(own, scalar.now.around(cell));
      return;
    }
    double gain = gains[n] + own.fluid * scalar.source.around(cell)();
    A2_UNROLLED
    for (int face = 0; face < 6; ++face) gain += gain_through(n, scalar, cell, {face / 2, face % 2});

    const double dt = slab.controls->next.dt;
    const auto tendency = static_cast<Real>(gain * own.inv_capacity);
    const Real previous = stage.reads_previous() ? tendencies[n] : 0;
    const Real explicit_part = RkUpdate<Real>(stage, dt)(scalar.now.around(cell)(), tendency, previous);
    const double damping = (stage.gamma + stage.zeta) * dt * own.rate * own.inv_capacity;
    predicted = static_cast<Real>(explicit_part + (targets[n] - explicit_part) * damping / (1 + damping));
    tendencies[n] = tendency;
    inertia.set(slab, first_scalar + own.scalar, cell, static_cast<Real>((1 + damping) / own.inv_capacity));
  }

 private:
  A2_FORMULA static Real value_in_solid(const ScalarCell& own, const Stencil<Real>& s) {
    Real sum = 0;
    Real count = 0;
    A2_UNROLLED
    for (int face = 0; face < 6; ++face) {
      if ((own.copied_sides >> face & 1U) == 0) continue;
      sum += Side{face / 2, face % 2}.beyond(s);
      ++count;
    }
    return count > 0 ? sum / count : relaxed_in_solid(s);
  }

  /// Advection takes the form u . grad s, so that a uniform scalar stays so whatever the cut faces' errors.
  A2_FORMULA double gain_through(Index n, const Scalar<Real>& scalar, const Cell& cell, Side face) const {
    const int number = 2 * face.axis + face.side;
    const double aperture = cells[n].apertures[number];
    if (aperture == 0) return 0;
    auto [x, y] = slab.spacing.at(cell.i, cell.j);
    const double inv_width = Triple<Real>{x.inv_width(), y.inv_width(), slab.metrics[cell.k].inv_height}[face.axis];
    const double outwards = 2 * face.side - 1;
    const double jump = face.jump(scalar.now.around(cell));
    const double mean_gradient = scalar.mean_gradient[face.axis];

    Stencil<Real> normal = slab.velocity[face.axis].around(cell);
    const bool is_solid = (cells[n].solid_sides >> number & 1U) != 0;  // Its leak would swamp a thin cell.
    const double speed =
        (is_solid ? 0 : (face.side == 0 ? normal() : face.beyond(normal))) + face_fluxes[6 * n + number];
    const double past_grid = speed - (face.axis == 0 ? aperture * slab.physics.frame_velocity : 0);
    const double advected = -(outwards * past_grid * jump * inv_width + speed * mean_gradient) / 2;

    Stencil<Real> nu = slab.eddy_viscosity.around(cell);
    const double eddy = slab.has_eddy_viscosity() ? (nu() + face.beyond(nu)) / 2 * slab.inv_eddy_prandtl : 0;
    const double molecular = slab.implicit_z && face.axis == 2 ? 0 : scalar.diffusivity;
    const bool is_linked = (cells[n].linked_sides >> number & 1U) != 0;
    const double of_jump = is_linked ? 0 : (molecular + eddy) * jump * inv_distance(slab, cell, face);
    return advected + aperture * inv_width * (of_jump + (scalar.diffusivity + eddy) * outwards * mean_gradient);
  }
};

}  // namespace a2::flow
