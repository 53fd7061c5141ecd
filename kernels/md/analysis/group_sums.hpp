// The sums over a group that the history reports.
#pragma once

#include "kernels/md/constraints/constraints.hpp"

namespace a2::md {

struct GroupSums {
  double mass;
  Xyz first_moment;   ///< The sum of mass times unwrapped position.
  Xyz twice_kinetic;  ///< Along each axis, without driven motion.
  Xyz degrees_of_freedom;
};

struct SumGroup {
  static constexpr Combine how = Combine::sum;

  BondedView bonded;
  const Box* box;
  GroupBits group;

  A2_FORMULA GroupSums operator()(Index n) const {
    const Atoms& atoms = bonded.atoms();
    if ((atoms.groups(n) & group) == 0) return {};
    const double mass = atoms.mass(n);
    const auto [x, y, z] = atoms.free_velocity(n);
    return {mass, mass * box->unwrapped(atoms.position(n), atoms.identity(n).image), mass * Xyz{x * x, y * y, z * z},
            degrees_of_freedom_of(bonded, n)};
  }
};

}  // namespace a2::md
