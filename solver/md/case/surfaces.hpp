// The case's [wall.FACE] and [indenter] sections: the smooth surfaces that push on the atoms.
#pragma once

#include "kernels/md/external/external_forces.hpp"
#include "solver/md/case/groups.hpp"

namespace a2::md {

struct Surfaces {
  std::vector<LennardJonesWall> walls;
  std::optional<Indenter> indenter;
  Xyz first_centre{};  ///< Where the indenter starts.
};

/// The name of a wall's face, such as "z_low".
std::string face_of(const LennardJonesWall& wall);

Surfaces read_surfaces(io::CaseFile& file, const System& system, const Groups& groups);

/// Complains of atoms that start on or behind a wall, and of constraints that a reflecting wall could break. The file
/// must be sound.
void check_walls(io::CaseFile& file, const Surfaces& surfaces, const System& system, const MolecularTopology& topology,
                 const Groups& groups);

}  // namespace a2::md
