// The two halves of velocity Verlet (Swope and others, 1982), as functors for each atom. With Langevin friction they
// are the BAOAB scheme of Leimkuhler and Matthews (2013).
#pragma once

#include "kernels/md/integrate/ensemble.hpp"
#include "kernels/md/integrate/moves.hpp"
#include "kernels/md/integrate/random.hpp"

namespace a2::md {

/// v + F dt / 2m, with one rounding, so that it gives the same bits in any kernel.
A2_FORMULA double half_kicked(double velocity, double force, double inverse_mass, double dt) {
  return std::fma(force, inverse_mass * (dt / 2), velocity);
}

A2_FORMULA Xyz half_kicked(const Xyz& velocity, const Xyz& force, double inverse_mass, double dt) {
  const auto along = [&](int axis) { return half_kicked(velocity[axis], force[axis], inverse_mass, dt); };
  return {along(0), along(1), along(2)};
}

/// A velocity after a step's Langevin friction, which leaves the part `kept`, and its noise.
A2_FORMULA Xyz thermalised(const Xyz& velocity, double kept, double thermal_energy, double inverse_mass,
                           const Xyz& normals) {
  return kept * velocity + std::sqrt((1 - kept * kept) * thermal_energy * inverse_mass) * normals;
}

/// The move of a drift that has one velocity for half a step and another for the rest, in a box that deforms meanwhile.
A2_FORMULA Move drift(const Xyz& before, const Xyz& after, double dt, const UpperTriangular& stretch) {
  Xyz half = dt / 4 * (before + after);
  Xyz whole = half + stretch * half;
  return {{whole[0], whole[1], whole[2]}, {after[0], after[1], after[2]}};
}

enum class Friction : std::uint8_t { none, langevin };

/// The first half of the step, as a mover: half a kick, then a whole step's drift. Langevin friction and noise act half
/// way through the drift.
template <Friction friction>
struct KickAndDrift {
  Atoms atoms;
  const MdControls* controls;
  Ensemble at_build;   ///< The ensemble of the lists' first step.
  double kept;         ///< The part of a velocity that friction leaves after a step.
  double deferred_dt;  ///< The last step's dt, if its `HalfKick` was deferred to this pass; else 0.

  A2_FORMULA Move operator()(Index n) const {
    const double inverse_mass = 1 / atoms.mass(n);
    Xyz at_start = half_kicked(atoms.velocity(n), atoms.forces[n], inverse_mass, deferred_dt);
    Xyz before = half_kicked(controls->velocity_scale * at_start, atoms.forces[n], inverse_mass, at_build.dt);
    if constexpr (friction == Friction::langevin) {
      Ensemble ensemble = at_build.after(controls->displacement.age);
      Xyz normals = RandomStream{ensemble.seed, Purpose::langevin, ensemble.step}.normals(atoms.identity(n).index);
      return drift(before, thermalised(before, kept, ensemble.thermal_energy, inverse_mass, normals), at_build.dt,
                   controls->stretch);
    } else {
      return drift(before, before, at_build.dt, controls->stretch);
    }
  }
};

/// The second half of the step: half a kick with the new forces. Returns m v v, which is all it does if dt is zero.
struct HalfKick {
  static constexpr Combine how = Combine::sum;
  Atoms atoms;
  double dt;

  A2_FORMULA Tensor<double> operator()(Index n) const {
    const double mass = atoms.mass(n);
    Xyz& velocity = atoms.velocity(n);
    for (int axis = 0; axis < 3; ++axis)
      velocity[axis] = half_kicked(velocity[axis], atoms.forces[n][axis], 1 / mass, dt);
    return outer_product(mass, velocity[0], velocity[1], velocity[2]);
  }
};

/// The square of the distance that an atom is about to move.
A2_FORMULA double squared_next_move(const Xyz& velocity, const Xyz& force, double mass, double dt) {
  Xyz drift{};
  for (int axis = 0; axis < 3; ++axis) drift[axis] = half_kicked(velocity[axis], force[axis], 1 / mass, dt) * dt;
  return squared_length(drift);
}

/// Applies any deferred `HalfKick`, and returns how far the next step would move the atom.
struct NextMove {
  static constexpr Combine how = Combine::maximum;
  Atoms atoms;
  double deferred_dt, dt;

  A2_FORMULA SquaredMoves operator()(Index n) const {
    if (deferred_dt > 0) HalfKick{atoms, deferred_dt}(n);
    return {.since_rebuild = 0, .in_step = squared_next_move(atoms.velocity(n), atoms.forces[n], atoms.mass(n), dt)};
  }
};

}  // namespace a2::md
