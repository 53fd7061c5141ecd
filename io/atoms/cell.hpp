// Brings a cell in any orientation into LAMMPS's restricted triclinic form, with its first edge along x and its second
// in the x-y plane.
#pragma once

#include "io/atoms/atoms.hpp"

namespace a2::io {

/// The edge vectors a, b and c of a cell.
using CellEdges = std::array<Xyz, 3>;

/// A rotation about the origin of a cell.
struct CellRotation {
  Xyz origin;
  std::array<Xyz, 3> axes;  ///< The new x, y and z, as unit vectors in the old coordinates.

  /// Rotates an atom's position and velocity.
  void apply(AtomRecord& atom) const;
};

struct RestrictedCell {
  BoxRecord box;
  std::optional<CellRotation> rotation;  ///< What takes the atoms into the box; none if they can stay as they are.
};

/// Rotates a cell into the restricted form. Throws `std::invalid_argument` with the cause if it is degenerate,
/// left-handed or absurdly tilted.
RestrictedCell restricted_cell(const CellEdges& edges, const Xyz& origin);

/// The box without any tilt that is mere round-off. Throws `std::invalid_argument` if a tilt is absurd.
BoxRecord with_checked_tilt(BoxRecord box);

CellEdges edges_of(const BoxRecord& box);

inline bool is_tilted(const BoxRecord& box) { return box.tilt != Xyz{}; }

/// The largest tilt, in lengths of the edge that it runs along.
double largest_tilt(const BoxRecord& box);

}  // namespace a2::io
