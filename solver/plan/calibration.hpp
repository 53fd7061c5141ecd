// Corrections to the model of `plan`, from measured runs.
#pragma once

#include "solver/plan/prediction.hpp"

namespace a2::plan {

/// Fits the model to the summaries of real runs of the problem's method, each with its case beside it. A run on one
/// node scales the GPU's time, one on several the network's, and one whose dt is estimated in the same way scales that.
/// Of several, the largest counts. Throws `InputError`.
Calibration calibrate(const std::vector<Path>& summaries, const method::Problem& problem,
                      const method::Catalogue& catalogue);

}  // namespace a2::plan
