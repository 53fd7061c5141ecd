// The momentum equation without the pressure, and the Runge-Kutta update.
#pragma once

#include "kernels/flow/slab.hpp"

namespace a2 {

/// Twice the velocity through each face of a control volume.
struct Carriers {
  double west, east, south, north, bottom, top;
};

/// A control volume's 1 / size, and its viscous conductances to its neighbours, per unit volume.
struct Volume {
  double inv_dx, inv_dy, inv_dz;
  double viscous_x, viscous_y, viscous_below, viscous_above;
};

/// -div(u q) + nu lap q. A face carries the plain mean of q on its two sides, even on a stretched grid: with carriers
/// that conserve mass, that is what conserves energy.
A2_FORMULA double transport(const Stencil& q, const Carriers& through, const Volume& volume) {
  const double here = q();
  // clang-format off
  const double advection = (through.east  * (here + q(1, 0, 0)) - through.west   * (here + q(-1, 0, 0))) * volume.inv_dx
                         + (through.north * (here + q(0, 1, 0)) - through.south  * (here + q(0, -1, 0))) * volume.inv_dy
                         + (through.top   * (here + q(0, 0, 1)) - through.bottom * (here + q(0, 0, -1))) * volume.inv_dz;
  const double diffusion = (q(1, 0, 0) + q(-1, 0, 0) - 2 * here) * volume.viscous_x
                         + (q(0, 1, 0) + q(0, -1, 0) - 2 * here) * volume.viscous_y
                         + (q(0, 0, 1) - here) * volume.viscous_above + (q(0, 0, -1) - here) * volume.viscous_below;
  // clang-format on
  return diffusion - 0.25 * advection;
}

/// The right-hand side F in one plane. Reads one halo plane on either side.
class Momentum {
 public:
  A2_FORMULA Momentum(const Slab& slab, int k)
      : velocity_(slab.velocity), force_(slab.physics.body_force), drift_(2 * slab.physics.frame_velocity) {
    const PlaneMetrics plane = slab.metrics[k];
    const double nu = slab.physics.viscosity;
    const auto volume = [&](double inv_dz, double inv_below, double inv_above) {
      return Volume{slab.inv_dx,
                    slab.inv_dy,
                    inv_dz,
                    nu * slab.inv_dx * slab.inv_dx,
                    nu * slab.inv_dy * slab.inv_dy,
                    nu * inv_dz * inv_below,
                    nu * inv_dz * inv_above};
    };
    at_centres_ = volume(plane.inv_height, plane.inv_gap, slab.metrics[k + 1].inv_gap);
    at_faces_ = volume(plane.inv_gap, slab.metrics[k - 1].inv_height, plane.inv_height);
    own_share_ = plane.own_share;
    permeability_ = plane.permeability;
  }

  A2_FORMULA Vector operator()(const Cell& cell) const {
    auto [u, v, w] = velocity_.around(cell);
    // clang-format off
    const Carriers of_u{u(-1, 0, 0) + u() - drift_, u(1, 0, 0) + u() - drift_,
                        v(-1, 0, 0) + v(),          v(-1, 1, 0) + v(0, 1, 0),
                        w(-1, 0, 0) + w(),          w(-1, 0, 1) + w(0, 0, 1)};
    const Carriers of_v{u(0, -1, 0) + u() - drift_, u(1, -1, 0) + u(1, 0, 0) - drift_,
                        v(0, -1, 0) + v(),          v(0, 1, 0) + v(),
                        w(0, -1, 0) + w(),          w(0, -1, 1) + w(0, 0, 1)};
    const Carriers of_w{by_height(u(0, 0, -1), u()) - drift_, by_height(u(1, 0, -1), u(1, 0, 0)) - drift_,
                        by_height(v(0, 0, -1), v()),          by_height(v(0, 1, -1), v(0, 1, 0)),
                        w(0, 0, -1) + w(),                    w(0, 0, 1) + w()};
    // clang-format on
    return {transport(u, of_u, at_centres_) + force_.u, transport(v, of_v, at_centres_) + force_.v,
            (transport(w, of_w, at_faces_) + force_.w) * permeability_};
  }

 private:
  /// The side of a w volume spans half of each of two planes, which carry mass in proportion to their heights.
  A2_FORMULA double by_height(double below, double own) const { return (2 - own_share_) * below + own_share_ * own; }

  VectorField velocity_;
  Vector force_;
  double drift_;
  Volume at_centres_{};
  Volume at_faces_{};
  double own_share_ = 0;
  double permeability_ = 0;
};

/// One stage's update in one plane. The first stage reads no previous tendency and the last keeps none.
template <bool reads_previous, bool keeps_tendency>
class Predictor {
 public:
  struct Result {
    Vector velocity;
    Vector tendency;
  };

  A2_FORMULA Predictor(const Slab& slab, RkStage stage, double dt, int k)
      : momentum_(slab, k),
        velocity_(slab.velocity),
        predicted_(slab.predicted),
        tendency_(slab.tendency),
        weight_(stage.gamma * dt),
        previous_weight_(stage.zeta * dt) {}

  A2_FORMULA Result operator()(const Cell& cell) const {
    Vector tendency = momentum_(cell);
    Vector velocity = add(velocity_.load(cell), weight_, tendency);
    if constexpr (reads_previous) velocity = add(velocity, previous_weight_, tendency_.load(cell));
    return {velocity, tendency};
  }

  A2_FORMULA void store(const Cell& cell, const Result& result) const {
    predicted_.store(cell, result.velocity);
    if constexpr (keeps_tendency) tendency_.store(cell, result.tendency);
  }

 private:
  A2_FORMULA static Vector add(const Vector& a, double weight, const Vector& b) {
    return {a.u + weight * b.u, a.v + weight * b.v, a.w + weight * b.w};
  }

  Momentum momentum_;
  VectorField velocity_;
  VectorField predicted_;
  VectorField tendency_;
  double weight_;
  double previous_weight_;
};

/// Calls `visit` with a null pointer to the stage's kind of predictor.
template <class Visit>
void with_predictor(RkStage stage, const Visit& visit) {
  if (!stage.reads_previous()) {
    visit(static_cast<Predictor<false, true>*>(nullptr));
  } else if (stage.is_last) {
    visit(static_cast<Predictor<true, false>*>(nullptr));
  } else {
    visit(static_cast<Predictor<true, true>*>(nullptr));
  }
}

}  // namespace a2
