// The stages of an MD run, each with its ensemble: NVE, NVT with a thermostat, or NPT with a barostat as well.
#pragma once

#include <optional>

#include "base/xyz.hpp"
#include "io/case/case_file.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "solver/md/case/units.hpp"

namespace a2::md {

struct Thermostat {
  bool is_langevin;  ///< Whether it is a Langevin thermostat, not a Nose-Hoover chain.
  double temperature;
  double end_temperature;
  double damping;                   ///< The relaxation time.
  std::optional<Index> ramp_steps;  ///< The length of the ramp between the temperatures, if it is not the stage's.
};

struct Barostat {
  Xyz pressure;
  std::array<bool, 3> axes;  ///< Whether the box may change along each axis.
  bool is_isotropic;
  double damping;  ///< The relaxation time.
};

struct Stage {
  Index steps = 0;
  bool minimises = false;  ///< Whether the energy is minimised before the first step.
  bool measures = true;    ///< Whether the stage is sampled for results.
  std::optional<Thermostat> thermostat;
  std::optional<Barostat> barostat;

  bool ramps() const { return thermostat && thermostat->end_temperature != thermostat->temperature; }
  Index ramp_steps() const { return thermostat ? thermostat->ramp_steps.value_or(steps) : steps; }

  /// The thermostat's target, in a stage that begins with this step.
  TemperatureRamp ramp(Index first_step) const {
    return {thermostat->temperature, thermostat->end_temperature, first_step, ramp_steps()};
  }
};

inline bool is_langevin(const Stage& stage) { return stage.thermostat && stage.thermostat->is_langevin; }

/// Reads the [[stage]] list. Without one there is a single stage, from [thermostat], [barostat] and [minimise], whose
/// steps are for the caller to fill in.
std::vector<Stage> read_stages(io::CaseFile& file, const Units& units, const std::array<bool, 3>& periodic);

}  // namespace a2::md
