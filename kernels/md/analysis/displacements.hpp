// Functors, one call an atom, for mean squared displacements. Positions are unwrapped and in fractions of the box, so
// that a barostat's stretching does not count as motion.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/atoms/atoms.hpp"

namespace a2::md {

/// An atom's unwrapped position, in fractions of the box.
A2_FORMULA Xyz unwrapped_fractions(const Atoms& atoms, const Box& box, Index n) {
  Xyz fractions{};
  for (int axis = 0; axis < 3; ++axis)
    fractions[axis] = box.fraction(axis, atoms.position(n)) + atoms.identity(n).image[axis];
  return fractions;
}

/// Makes each atom's present position the origin of its displacement.
struct SetOrigins {
  Atoms atoms;
  const Box* box;

  A2_FORMULA void operator()(Index n) const { atoms.columns.origin[n] = unwrapped_fractions(atoms, *box, n); }
};

struct DisplacementSums {
  Xyz displacement;
  double squared_displacement;
  double atoms;
};

/// Sums the atoms' displacements since `SetOrigins`, and their squares.
struct SumDisplacements {
  static constexpr Combine how = Combine::sum;
  Atoms atoms;
  const Box* box;
  GroupBits left_out;

  A2_FORMULA DisplacementSums operator()(Index n) const {
    if ((atoms.groups(n) & left_out) != 0) return {};
    const Xyz d = box->separation(unwrapped_fractions(atoms, *box, n) - atoms.columns.origin[n]);
    return {d, dot(d, d), 1};
  }
};

struct MassMoments {
  Xyz first_moment;  ///< The sum of mass times `unwrapped_fractions`.
  double mass;

  /// The centre of mass, in fractions of the box.
  Xyz centre() const { return {first_moment[0] / mass, first_moment[1] / mass, first_moment[2] / mass}; }
};

/// Sums the moments that give the centre of mass.
struct SumMassMoments {
  static constexpr Combine how = Combine::sum;
  Atoms atoms;
  const Box* box;
  GroupBits left_out;

  A2_FORMULA MassMoments operator()(Index n) const {
    if ((atoms.groups(n) & left_out) != 0) return {};
    return {atoms.mass(n) * unwrapped_fractions(atoms, *box, n), atoms.mass(n)};
  }
};

}  // namespace a2::md
