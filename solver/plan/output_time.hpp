// The time that frames and the last files add to a run. docs/planning.md states the model.
#pragma once

#include "solver/method/catalogue.hpp"
#include "solver/run/case.hpp"

namespace a2::plan {

struct OutputCost {
  double frames;
  double seconds;     ///< For how long the run waits for its frames and last files.
  double host_bytes;  ///< Each rank's staging buffers on its host.
};

/// The cost of output to a run whose steps take `stepping_seconds` in all; none if its method does not count output.
std::optional<OutputCost> cost_of_output(const run::Case& run_case, const method::Layout& layout, double steps,
                                         double stepping_seconds, const method::Assumptions& assumed);

std::string describe(const OutputCost& cost);

}  // namespace a2::plan
