// The heat current: the energy that the atoms carry, and that which their forces pass on.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/atoms/atoms.hpp"

namespace a2::md {

/// The sums over the atoms of one type.
struct HeatSums {
  Xyz energy_current;
  Xyz velocity;
  double enthalpy;
  double atoms;

  /// The energy current, less the mean enthalpy that the type's own diffusion carries.
  Xyz heat_current() const { return energy_current - enthalpy / atoms * velocity; }
};

struct SumHeatCurrent {
  static constexpr Combine how = Combine::sum;

  Atoms atoms;
  const Tally* tallies;  ///< By `Partition::for_heat`.
  int type;

  A2_FORMULA HeatSums operator()(Index n) const {
    if (atoms.type(n) != type) return {};
    const Xyz v = atoms.velocity(n);
    const double kinetic = atoms.mass(n) * dot(v, v) / 2;
    const double energy = kinetic + energy_in(tallies[n]);
    HeatSums sums{energy * v, v, energy + 2 * kinetic / 3, 1};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const Xyz row = virial_row(tallies[n], axis);
      sums.energy_current[axis] += dot(row, v);
      sums.enthalpy += row[axis] / 3;
    }
    return sums;
  }
};

}  // namespace a2::md
