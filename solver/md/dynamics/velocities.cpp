#include "solver/md/dynamics/velocities.hpp"

#include "kernels/md/integrate/group_motion.hpp"
#include "kernels/md/integrate/velocities.hpp"

namespace a2::md {

void draw_velocities(MdSolver& solver, const MdCase& md, double kinetic_energy, Index step) {
  solver.change_velocities(DrawVelocities{solver.atoms(), {md.seed, Purpose::velocities, step}});
  solver.constrain_velocities();
  remove_momentum(solver);
  const double twice_drawn = solver.total(SumMomentum{solver.atoms()}).twice_kinetic_energy;
  // A lone atom has no motion left to scale.
  const double scale = md.system.size() > 1 && twice_drawn > 0 ? std::sqrt(2 * kinetic_energy / twice_drawn) : 0;
  solver.change_velocities(AdjustVelocities{.atoms = solver.atoms(), .shift = {}, .scale = scale});
}

void remove_momentum(MdSolver& solver) {
  const MomentumSums sums = solver.total(SumMomentum{solver.atoms()});
  Xyz mean_velocity{};
  for (int axis = 0; axis < 3; ++axis)
    mean_velocity[axis] = sums.mass[axis] > 0 ? sums.momentum[axis] / sums.mass[axis] : 0;
  solver.change_velocities(AdjustVelocities{.atoms = solver.atoms(), .shift = mean_velocity, .scale = 1});
}

void drive_groups(MdSolver& solver) { solver.change_velocities(DriveGroups{solver.atoms()}); }

}  // namespace a2::md
