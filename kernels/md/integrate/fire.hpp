// The per-atom work of energy minimisation by FIRE (Bitzek and others, 2006).
#pragma once

#include "kernels/md/integrate/moves.hpp"

namespace a2::md {

/// The sums over all atoms by which FIRE steers.
struct FireSums {
  double power;          ///< F . v
  double squared_speed;  ///< v . v
  double squared_force;  ///< F . F
};

struct SumForFire {
  static constexpr Combine how = Combine::sum;
  Atoms atoms;

  A2_FORMULA FireSums operator()(Index n) const {
    return {dot(atoms.forces[n], atoms.velocity(n)), dot(atoms.velocity(n), atoms.velocity(n)),
            dot(atoms.forces[n], atoms.forces[n])};
  }
};

/// One iteration: v = velocity_weight v + force_weight F, cut to `speed_limit`, and then a drift for `dt`.
struct FireStep {
  double velocity_weight, force_weight, speed_limit, dt;
  UpperTriangular stretch = UpperTriangular::identity();  ///< The deformation of a box that relaxes too.
};

/// Proposes each atom's move in a `FireStep`.
struct FireMover {
  Atoms atoms;
  FireStep step;

  A2_FORMULA Move operator()(Index n) const {
    Xyz velocity = step.velocity_weight * atoms.velocity(n) + step.force_weight * atoms.forces[n];
    velocity = std::fmin(1.0, step.speed_limit / norm(velocity)) * velocity;
    return {step.dt * velocity, velocity};
  }
};

}  // namespace a2::md
