// The kernels of an MD step on a GPU, as `plan` counts them.
#pragma once

#include "solver/md/cost/brick_counts.hpp"

namespace a2::md {

/// A liquid rebuilds its neighbour lists about this often. A solid hardly ever does.
inline constexpr double list_builds_per_step = 1.0 / 20;

/// The stage whose steps stand for the run's.
const Stage& longest_stage(const MdCase& md);

/// Whether a stage's steps have a Nose-Hoover chain, a barostat or a rate of strain.
inline bool scales_velocities(const Stage& stage) {
  return stage.barostat || stage.strain_rate.any() || (stage.thermostat && !is_langevin(stage));
}

/// The kernels of a mean step, with its share of the list builds.
struct StepKernels {
  std::vector<method::KernelWork> all;
  method::KernelWork pairs;  ///< One of those, which can run beside an exchange.
};

StepKernels kernels_of_step(const MdCase& md, const BrickCounts& brick, const method::Layout& layout);

}  // namespace a2::md
