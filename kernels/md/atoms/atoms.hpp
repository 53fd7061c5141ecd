// One rank's atoms as the kernels see them: a view, which owns nothing.
#pragma once

#include "kernels/md/atoms/box.hpp"
#include "kernels/md/atoms/columns.hpp"

namespace a2::md {

struct Atoms {
  int count;
  ColumnArrays columns;
  Xyz* forces;
  Xyz* listed_positions;    ///< The positions when the neighbour lists were built.
  const double* masses;     ///< Each type's mass, in units that make force over mass an acceleration.
  const double* charges;    ///< Each topology template's charge, scaled so that energy is q q / r; or null.
  int* constraint_centres;  ///< Each atom's `constraint_centre`. Null without constraints.
  bool has_one_type;        ///< Whether all atoms are of type 0, which saves reading their types.
  GroupRules rules;         ///< Those of the present stage.

  A2_FORMULA Xyz& position(Index n) const { return columns.position[n]; }
  A2_FORMULA Xyz& velocity(Index n) const { return columns.velocity[n]; }
  A2_FORMULA Identity& identity(Index n) const { return columns.identity[n]; }
  A2_FORMULA int type(Index n) const { return has_one_type ? 0 : identity(n).type; }
  A2_FORMULA double mass(Index n) const { return masses[type(n)]; }
  A2_FORMULA double charge(Index n) const { return charges[identity(n).template_index]; }

  A2_FORMULA GroupBits groups(Index n) const { return columns.groups != nullptr ? columns.groups[n] : all_atoms; }
  /// An atom's velocity along the axes on which it is not driven. Only that counts as heat.
  A2_FORMULA Xyz free_velocity(Index n) const { return rules.free_part(groups(n), velocity(n)); }

  /// The atom that atom n is constrained to, and must share a rank with. A centre, like a free atom, is its own.
  A2_FORMULA Index constraint_centre(Index n) const {
    return constraint_centres != nullptr ? constraint_centres[n] : n;
  }
};

}  // namespace a2::md
