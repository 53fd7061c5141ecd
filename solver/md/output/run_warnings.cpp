#include "solver/md/output/run_warnings.hpp"

#include <fmt/core.h>

namespace a2::md {

std::vector<std::string> run_warnings(const MdCase& md, const MdProgress& run) {
  std::vector<std::string> warnings;
  for (const auto& [stage, minimum] : run.minima) {
    if (minimum.rms_force <= md.minimisation.tolerance) continue;
    warnings.push_back(fmt::format(
        "minimising{} stopped at minimise.iterations = {}, with a root mean square force of {:.3g}.",
        md.stages.size() > 1 ? fmt::format(" in stage {}", stage + 1) : "", minimum.iterations, minimum.rms_force));
  }
  if (run.has_left_embedding_table) {
    const SplineTable& table = md.potential.eam->embedding;
    warnings.push_back(
        fmt::format("an atom's electron density has passed {:.6g}, where the table in pair.file ends. Beyond it the "
                    "embedding energy goes on in a straight line, which the potential was not fitted to.",
                    static_cast<double>(table.intervals) * table.spacing));
  }
  const Stage& stage = md.stages[run.stage];
  if (run.starts_at_rest && stage.thermostat && !is_langevin(stage)) {
    warnings.emplace_back(
        "system.temperature = 0 starts the atoms at rest, and a Nose-Hoover thermostat only scales velocities.");
  }
  if (!run.has_ended) return warnings;
  if (run.stage + 1 < std::ssize(md.stages))
    warnings.push_back(fmt::format("the run ended in stage {} of {}.", run.stage + 1, md.stages.size()));
  if (stage.thermostat && stage.thermostat->ramps() && run.steps_into_stage < stage.ramp_steps()) {
    warnings.push_back(fmt::format("the run ended {} steps into a ramp of {}, with the thermostat at {:.4g}.",
                                   run.steps_into_stage, stage.ramp_steps(),
                                   stage.ramp(*stage.thermostat, 0).in_step(run.steps_into_stage - 1)));
  }
  return warnings;
}

}  // namespace a2::md
