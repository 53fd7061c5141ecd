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
    constexpr bool is_langevin = friction == Friction::langevin;
    const double dt = at_build.dt;
    const double inverse_mass = 1 / atoms.mass(n);
    Xyz noise{};
    double spread = 0;
    if constexpr (is_langevin) {
      Ensemble ensemble = at_build.after(controls->displacement.age);
      noise = RandomStream{ensemble.seed, Purpose::langevin, ensemble.step}.normals(atoms.identity(n).index);
      spread = std::sqrt((1 - kept * kept) * ensemble.thermal_energy * inverse_mass);
    }
    Xyz velocity{};
    Xyz drift{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const double force = atoms.forces[n][axis];
      const double at_start = half_kicked(atoms.velocity(n)[axis], force, inverse_mass, deferred_dt);
      const double before = half_kicked(at_start * controls->velocity_scale[axis], force, inverse_mass, dt);
      velocity[axis] = is_langevin ? kept * before + spread * noise[axis] : before;
      drift[axis] = (before + velocity[axis]) * dt * (1 + controls->stretch[axis]) / 4;
    }
    return {{drift[0], drift[1], drift[2]}, {velocity[0], velocity[1], velocity[2]}};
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
