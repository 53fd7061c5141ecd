#pragma once

#include "solver/md/md_solver.hpp"

namespace a2 {

struct Minimum {
  Index iterations;
  double rms_force;  ///< Not finite if atoms coincide.
};

/// Moves the atoms downhill in a fixed box, and leaves them at rest. Collective.
Minimum minimise(MdSolver& solver, const MdCase& md);

}  // namespace a2
