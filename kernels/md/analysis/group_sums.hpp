// The sums over a group that the history reports.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/atoms/box.hpp"

namespace a2::md {

struct GroupSums {
  double mass;
  Xyz first_moment;      ///< The sum of mass times unwrapped position.
  double twice_kinetic;  ///< Along some axes, and without driven motion.
};

struct SumGroup {
  static constexpr Combine how = Combine::sum;

  Atoms atoms;
  const Box* box;
  GroupBits group;
  Axes axes;

  A2_FORMULA GroupSums operator()(Index n) const {
    if ((atoms.groups(n) & group) == 0) return {};
    const double mass = atoms.mass(n);
    Xyz velocity = atoms.free_velocity(n);
    for (int axis = 0; axis < 3; ++axis) velocity[axis] = axes[axis] ? velocity[axis] : 0;
    return {mass, mass * box->unwrapped(atoms.position(n), atoms.identity(n).image), mass * dot(velocity, velocity)};
  }
};

}  // namespace a2::md
