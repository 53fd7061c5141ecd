#pragma once

#include "solver/plan/prediction.hpp"

namespace a2 {

/// From the summaries of real runs of one method, each with its case beside it. A run on one node scales the GPU's
/// time, one on several the network's, and any with an adaptive step the estimate of dt. Throws `InputError`.
Calibration calibrate(const std::vector<Path>& summaries, std::string_view method, const Catalogue& catalogue);

}  // namespace a2
