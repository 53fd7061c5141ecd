// Moving the atoms. A "mover", such as `KickAndDrift` or `FireMover`, proposes a `Move` for each atom. The functors
// here make those moves, and measure them for the displacement check.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/atoms/packed_coordinates.hpp"

namespace a2::md {

/// The square of a vector's length, with NaN turned into a number that no maximum can drop.
A2_FORMULA double squared_length(const Xyz& vector) { return never_dropped(dot(vector, vector)); }

/// What a step does to an atom, walls and constraints aside.
struct Move {
  Xyz displacement;
  Xyz velocity;  ///< The new velocity.
};

/// Scales an atom's position with the box, and moves it. Distances are measured against the scaled box, as
/// `DisplacementCheck` expects.
A2_FORMULA SquaredMoves move_atom(const Atoms& atoms, const MdControls& controls, Index n, Move move) {
  Xyz centre = controls.extended.box.centre();
  Xyz position =
      atoms.position(n) + controls.stretch.minus_identity() * (atoms.position(n) - centre) + move.displacement;
  Xyz since_rebuild = position - centre - controls.displacement.scale * (atoms.listed_positions[n] - centre);
  A2_UNROLLED
  for (int axis = 0; axis < 3; ++axis) {
    atoms.position(n)[axis] = position[axis];
    atoms.velocity(n)[axis] = move.velocity[axis];
  }
  return {squared_length(since_rebuild), squared_length(move.displacement)};
}

/// Whether a move also writes the atom's packed coordinates, which saves reading its position again.
enum class Packing : std::uint8_t { separate, fused };

/// Makes each atom's proposed move, in a system without constraints.
template <class Mover, Packing packing>
struct MoveFreely {
  static constexpr Combine how = Combine::maximum;
  Mover mover;
  const MdControls* controls;
  PackedCoordinates<float> packed;

  bool suits_vectors() const { return mover.atoms.has_one_type; }

  A2_FORMULA SquaredMoves operator()(Index n) const {
    const Atoms& atoms = mover.atoms;
    // Read before any store, or GCC would carry them from one iteration to the next, and not vectorise.
    Xyz centre = packing == Packing::fused ? packed.centre_in(controls->extended.box) : Xyz{};
    const int type = atoms.type(n);
    SquaredMoves moved = move_atom(atoms, *controls, n, mover(n));
    if constexpr (packing == Packing::fused) packed.place(n, atoms.position(n) - centre, type);
    return moved;
  }
};

/// Reflects each atom that a move has taken past a wall. That brings it no further from anywhere that it has been, so
/// the move's `SquaredMoves` still bound it.
struct ReflectOffWalls {
  Atoms atoms;
  MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    const Xyz before = atoms.velocity(n);
    controls->extended.box.reflect_off_walls(atoms.position(n), atoms.velocity(n));
    const Xyz change = atoms.velocity(n) - before;
    if (dot(change, change) == 0) return;
    if (const Xyz free = atoms.rules.free_part(atoms.groups(n), change); dot(free, free) < dot(change, change))
      controls->has_driven_into_wall = true;
  }
};

}  // namespace a2::md
