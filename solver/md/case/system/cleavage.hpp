// Where a periodic system is cut open for a vacuum.
#pragma once

#include "solver/md/case/system/system.hpp"

namespace a2::md {

/// Moves a cell's faces across an axis into the nearest wide gap, if they pass through a plane of a crystal. Round-off
/// or heat leaves the atoms of such a plane on both sides, and a vacuum would tear it in two.
void cleave_between_planes(System& system, int axis);

}  // namespace a2::md
