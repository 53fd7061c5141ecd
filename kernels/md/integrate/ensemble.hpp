// The ensemble that an MD step samples: NVE without a thermostat, NVT with a Nose-Hoover chain or Langevin dynamics,
// and NPT or NPH with a barostat. The box may be deformed at a given rate too.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/groups.hpp"
#include "kernels/md/atoms/upper_triangular.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// A choice among the components of a `Tensor`.
using Components = std::array<bool, 6>;

/// How the box gives way to a pressure, under a barostat or the minimiser.
struct CellCoupling {
  Components is_free;       ///< The strains that may change.
  Axes are_linked;          ///< The free axes that keep their proportions.
  Tensor<double> pressure;  ///< The target, in energy per volume.

  A2_FORMULA bool frees_shear() const { return is_free[3] || is_free[4] || is_free[5]; }
  A2_FORMULA double linked_axes() const {
    return (are_linked[0] ? 1 : 0) + (are_linked[1] ? 1 : 0) + (are_linked[2] ? 1 : 0);
  }

  /// The force V (P - P_target) on each free strain. Linked axes get their mean.
  A2_FORMULA UpperTriangular forces(const Tensor<double>& pressure_times_volume, double volume) const {
    UpperTriangular force{};
    double of_linked = 0;
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) {
      if (is_free[c]) force[c] = pressure_times_volume[c] - pressure[c] * volume;
      if (c < 3 && are_linked[c]) of_linked += force[c];
    }
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) force[axis] = are_linked[axis] ? of_linked / linked_axes() : force[axis];
    return force;
  }
};

/// Given values for some components of the box's engineering strain, or of its rate.
struct GivenStrain {
  Components is_given;
  UpperTriangular values;

  A2_FORMULA bool any() const { return is_given[0] || is_given[1] || is_given[2] || any_shear(); }
  A2_FORMULA bool any_shear() const { return is_given[3] || is_given[4] || is_given[5]; }
};

/// The parameters of one step. A damping time of zero turns its thermostat or barostat off.
struct Ensemble {
  double dt;
  double boltzmann;
  TemperatureRamp ramp;
  double thermal_energy;  ///< k T in this step.
  double degrees_of_freedom;
  double thermostat_freedom;  ///< Those that the Nose-Hoover chain acts on.
  Axes thermostat_axes;
  double nose_hoover_damping;
  bool has_chain;  ///< False for a single thermostat, which alone holds its temperature while heat flows through it.
  double langevin_damping;
  double barostat_damping;
  CellCoupling cell;
  bool piston_has_friction;  ///< False at constant enthalpy.
  GivenStrain strain_rate;
  Xyz indenter_velocity;
  double tail_virial;  ///< The tail correction to the pressure, times the volume squared.
  std::uint32_t seed;
  Index step;  ///< With the seed, the key of the step's random numbers.

  /// The ensemble of a later step in the same stage, or of an earlier one. A recorded step finds its own by this.
  A2_FORMULA Ensemble after(Index steps) const {
    Ensemble later = *this;
    later.step += steps;
    later.thermal_energy = boltzmann * ramp.in_step(later.step);
    return later;
  }

  A2_FORMULA bool has_nose_hoover() const { return nose_hoover_damping > 0; }
  A2_FORMULA bool has_langevin() const { return langevin_damping > 0; }
  A2_FORMULA bool has_barostat() const { return barostat_damping > 0; }

  /// Whether there are extended variables to integrate, which need the kinetic energy and scale the velocities.
  A2_FORMULA bool scales_velocities() const { return has_nose_hoover() || moves_box(); }
  A2_FORMULA bool moves_box() const { return has_barostat() || strain_rate.any(); }

  A2_FORMULA double piston_mass() const {
    return (degrees_of_freedom + 3) / 3 * thermal_energy * barostat_damping * barostat_damping;
  }
};

}  // namespace a2::md
