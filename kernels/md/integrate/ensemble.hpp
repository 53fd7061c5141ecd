// The ensemble that an MD step samples: NVE without a thermostat, NVT with a Nose-Hoover chain or Langevin dynamics,
// and NPT with a barostat as well.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// A thermostat's target, which goes linearly from one temperature to another and then stays there.
struct TemperatureRamp {
  double from, to;
  Index first_step;
  Index steps;

  A2_FORMULA double in_step(Index step) const {
    const Index taken = step - first_step + 1;
    return std::lerp(from, to, taken < steps ? static_cast<double>(taken) / static_cast<double>(steps) : 1);
  }
};

/// The parameters of one step. A damping time of zero turns its thermostat or barostat off.
struct Ensemble {
  double dt;
  double boltzmann;
  TemperatureRamp ramp;
  double thermal_energy;  ///< k T in this step.
  double degrees_of_freedom;
  double nose_hoover_damping;
  double langevin_damping;
  double barostat_damping;
  Xyz pressure;                  ///< The target, in energy per volume.
  std::array<bool, 3> strained;  ///< The axes that the barostat acts on.
  bool isotropic;                ///< The strained axes keep their proportions.
  double tail_virial;            ///< The tail correction to the pressure, times the volume squared.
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
  A2_FORMULA bool scales_velocities() const { return has_nose_hoover() || has_barostat(); }

  A2_FORMULA double piston_mass() const {
    return (degrees_of_freedom + 3) / 3 * thermal_energy * barostat_damping * barostat_damping;
  }
};

}  // namespace a2::md
