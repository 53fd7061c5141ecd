// Setting the atoms' velocities between steps. `MdSolver::begin_replay_log` must follow each function, and all are
// collective.
#pragma once

#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

/// Draws Maxwell-Boltzmann velocities that meet the constraints, with no net momentum and exactly this kinetic energy.
/// The case's seed and `step` are the key of the random numbers.
void draw_velocities(MdSolver& solver, const MdCase& md, double kinetic_energy, Index step);

/// Stops the centre of mass.
void remove_momentum(MdSolver& solver);

/// Gives the atoms of driven groups their velocities, which the other two functions take away.
void drive_groups(MdSolver& solver);

}  // namespace a2::md
