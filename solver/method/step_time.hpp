// From a step's counts and a machine's rates to its time: the model behind `plan`, and behind a method's choice between
// decompositions. docs/planning.md states it.
#pragma once

#include "solver/method/catalogue.hpp"
#include "solver/method/workload.hpp"

namespace a2::method {

/// Ratios of measured to predicted times; 1 where no run has measured one.
struct TimeFactors {
  double gpu_time = 1;
  double network_time = 1;
};

/// The parts of a step, in seconds. The links count only the time that the GPU's work does not hide.
struct StepTime {
  double gpu = 0;
  double nvlink = 0;
  double network = 0;

  double total() const { return gpu + nvlink + network; }
};

StepTime time_of_step(const Workload& workload, const Machine& machine, const Assumptions& assumed,
                      const TimeFactors& factors = {});

/// The seconds of a step at the built-in rates, on the 40 GB A2 machine nearest in size to the layout's largest island.
/// It depends on nothing of the actual hardware, so a choice made by it repeats.
double nominal_seconds_of_step(const Workload& workload, const Layout& layout);

}  // namespace a2::method
