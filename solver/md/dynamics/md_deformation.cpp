// How a solver changes its box between steps: by a given strain, or by a flip.
#include "kernels/md/integrate/deformation.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

void MdSolver::count_strain_from_here() {
  change_controls([](MdControls& controls) { controls.extended.unstrained = controls.extended.deformation; });
}

Stability MdSolver::add_strain(const GivenStrain& strain) {
  begin_replay_log();  // Atoms that have just been loaded would not be wrapped again.
  change_controls([&](MdControls& controls) {
    ExtendedState& extended = controls.extended;
    const UpperTriangular stretch = extended.stretch_for(strain, extended.gradient(), 1);
    for_each(device_, atoms().count, DeformPositions{atoms(), extended.box.centre(), stretch});
    extended.deform(stretch);
  });
  return meet_constraints();
}

/// A sheared box takes the edges with the least tilts, so that its bricks stay compact. No atom moves, and the rebuild
/// that follows wraps them into the new box.
void MdSolver::flip_box() {
  const UpperTriangular flip = box().flip();
  if (!stage_->shears() || flip.is_diagonal() || domain_.is_just_loaded()) return;
  change_controls([&](MdControls& controls) {
    Box& flipped = controls.extended.box;
    flipped = flipped.with_edges(flipped.edges() * flip);
  });
  for_each(device_, atoms().count, FlipImages{atoms(), UpperTriangular::identity() / flip});
}

}  // namespace a2::md
