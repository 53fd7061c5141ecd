// The passes of velocity Verlet for a stage that treats some groups apart: it drives them, or gives them a thermostat.
// The forces on driven atoms have been taken away by then, so the second half kick needs no form of its own.
#pragma once

#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2::md {

/// An atom's velocity, as the Nose-Hoover thermostat and the box's motion scale it.
A2_FORMULA Xyz scaled_in_groups(const Atoms& atoms, const MdControls& controls, Index n, const Xyz& velocity) {
  const GroupBits groups = atoms.groups(n);
  const bool is_thermostatted = (groups & atoms.rules.of_nose_hoover) != 0;
  const UpperTriangular& scale = is_thermostatted ? controls.velocity_scale : controls.other_velocity_scale;
  return atoms.rules.driven(groups, scale * atoms.rules.free_part(groups, velocity));
}

/// `KickAndDrift`, with each group's own friction.
struct KickAndDriftGroups {
  Atoms atoms;
  const MdControls* controls;
  Ensemble at_build;
  double deferred_dt;

  A2_FORMULA Move operator()(Index n) const {
    const double inverse_mass = 1 / atoms.mass(n);
    const Xyz at_start = half_kicked(atoms.velocity(n), atoms.forces[n], inverse_mass, deferred_dt);
    const Xyz before =
        half_kicked(scaled_in_groups(atoms, *controls, n, at_start), atoms.forces[n], inverse_mass, at_build.dt);
    const Index step = at_build.step + controls->displacement.age;
    Xyz after = before;
    atoms.rules.for_each(atoms.groups(n), [&](const GroupRule& rule) {
      if (!rule.has_friction[0] && !rule.has_friction[1] && !rule.has_friction[2]) return;
      const Xyz normals = RandomStream{at_build.seed, Purpose::langevin, step}.normals(atoms.identity(n).index);
      const Xyz warmed =
          thermalised(before, rule.kept, at_build.boltzmann * rule.ramp.in_step(step), inverse_mass, normals);
      for (int axis = 0; axis < 3; ++axis) after[axis] = rule.has_friction[axis] ? warmed[axis] : after[axis];
    });
    return drift(before, atoms.rules.driven(atoms.groups(n), after), at_build.dt, controls->stretch);
  }
};

struct ScaleGroupVelocities {
  Atoms atoms;
  const MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    atoms.velocity(n) = scaled_in_groups(atoms, *controls, n, atoms.velocity(n));
  }
};

/// `MdControls::other_kinetic`, and the `VelocitySums::kinetic` that follows it.
struct KineticByGroup {
  Tensor<double> of_others;
  Tensor<double> thermostatted;
};

/// Sums m v v, without the driven motion.
struct SumKineticByGroup {
  static constexpr Combine how = Combine::sum;

  Atoms atoms;

  A2_FORMULA KineticByGroup operator()(Index n) const {
    const auto [x, y, z] = atoms.free_velocity(n);
    const Tensor<double> kinetic = outer_product(atoms.mass(n), x, y, z);
    if ((atoms.groups(n) & atoms.rules.of_nose_hoover) != 0) return {{}, kinetic};
    return {kinetic, {}};
  }
};

/// Gives the driven atoms their velocities.
struct DriveGroups {
  Atoms atoms;

  A2_FORMULA void operator()(Index n) const {
    atoms.velocity(n) = atoms.rules.driven(atoms.groups(n), atoms.velocity(n));
  }
};

}  // namespace a2::md
