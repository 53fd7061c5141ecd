// What a many-body style works on. The energy is a sum of site energies, each a function of the bonds from one atom,
// the centre, to its neighbours within the cutoff. V is one number on a GPU, and on a CPU a lane for each of several
// centres. A style is a struct with these members:
//
//   two_body(centre, bonds, count, j)  The terms of bond j that are written as a function of its length. It may leave
//                                      numbers in that bond's `kept`, and reads only the others' geometry.
//   three_body(centre, own, other)     The rest, for one pair of bonds, once `two_body` has seen them all.
#pragma once

#include "kernels/md/pair/splines.hpp"

namespace a2::md {

/// The most neighbours that an atom may have within the cutoff.
inline constexpr int most_bonds = 40;

template <class V>
struct Bond {
  std::array<V, 3> direction;  ///< The unit vector from the centre to the neighbour.
  V length;
  V inverse_length;
  V type;  ///< The neighbour's.
  std::array<V, 2> kept;
  ValueAndSlope<V> two_body;

  A2_FORMULA void set_geometry(std::array<V, 3> to_neighbour) {
    auto [x, y, z] = to_neighbour;
    const V squared = x * x + y * y + z * z;
    inverse_length = inverse_square_root(squared);
    length = squared * inverse_length;
    direction = {x * inverse_length, y * inverse_length, z * inverse_length};
  }

  A2_FORMULA V cosine_with(const Bond& other) const {
    return direction[0] * other.direction[0] + direction[1] * other.direction[1] + direction[2] * other.direction[2];
  }
};

/// What a pair of bonds adds to a site's energy, as one of the two sees it.
template <class V>
struct ThreeBody {
  V energy;     ///< Half of the pair's energy.
  V by_length;  ///< The derivative of all of it with respect to this bond's length.
  V by_cosine;  ///< The derivative with respect to the cosine of their angle.
};

/// A style's parameters for each pair or triplet of types, the centre's first.
template <class Real, class Row>
struct ParameterTable {
  static constexpr std::size_t width = sizeof(Row) / sizeof(double);

  const TableRow<Real, width>* rows;
  TableRow<Real, width> first;  ///< A copy of the first row, which spares a system of one type its look-ups.
  Real types;

  template <class V, class... Others>
  A2_FORMULA std::array<V, width> operator()(V centre, Others... others) const {
    if (types > 1) {
      ((centre = centre * types + others), ...);
      return look_up(rows, centre);
    }
    std::array<V, width> row;
    A2_UNROLLED
    for (std::size_t n = 0; n < width; ++n) row[n] = first.numbers[n];
    return row;
  }
};

}  // namespace a2::md
