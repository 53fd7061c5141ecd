// Functors for each atom that draw initial velocities, and remove the motion of the centre of mass. They leave
// the driven parts of velocities at zero, so `DriveGroups` must follow.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/integrate/random.hpp"

namespace a2::md {

/// Draws a velocity from the Maxwell-Boltzmann distribution for k T = 1.
struct DrawVelocities {
  Atoms atoms;
  RandomStream stream;

  A2_FORMULA void operator()(Index n) const {
    Xyz normals = stream.normals(atoms.identity(n).index);
    atoms.velocity(n) = atoms.rules.free_part(atoms.groups(n), 1 / std::sqrt(atoms.mass(n)) * normals);
  }
};

struct MomentumSums {
  Xyz momentum;
  Xyz mass;  ///< The mass that is free to move along each axis.
  double twice_kinetic_energy;
};

struct SumMomentum {
  static constexpr Combine how = Combine::sum;
  Atoms atoms;

  A2_FORMULA MomentumSums operator()(Index n) const {
    const double mass = atoms.mass(n);
    const Xyz v = atoms.free_velocity(n);
    return {mass * v, atoms.rules.free_part(atoms.groups(n), {mass, mass, mass}), mass * dot(v, v)};
  }
};

/// Sets v = (v - shift) scale.
struct AdjustVelocities {
  Atoms atoms;
  Xyz shift;
  double scale;

  A2_FORMULA void operator()(Index n) const {
    atoms.velocity(n) = atoms.rules.free_part(atoms.groups(n), scale * (atoms.velocity(n) - shift));
  }
};

}  // namespace a2::md
