// Any pair potential, as cubic splines of its energy in r. The force is the splines' own slope.
#pragma once

#include "kernels/md/pair/pair_interaction.hpp"
#include "kernels/md/pair/splines.hpp"

namespace a2::md {

/// The potentials of up to `few_types` types. Each pair's splines end at its own cutoff, in a row of zeros.
template <class Real>
struct Tabulated {
  static constexpr bool is_costly = true;

  /// The intervals between zero and a cutoff. With these, the force of r^-12 at an eighth of the cutoff is right to
  /// 1e-6 in single precision and to 3e-9 in double.
  static constexpr int intervals = sizeof(Real) == sizeof(float) ? 2048 : 16384;

  /// Where one type's splines with each other type are.
  struct Grids {
    ByFewTypes<Real> inverse_spacing;
    ByFewTypes<Real> first_row;
  };

  const Cubic<Real>* cubics;
  const Grids* by_own_type;

  template <class V>
  A2_FORMULA PairInteraction<V> operator()(const Distance<V>& r, Real own_type, V other_type) const {
    const Grids& grids = by_own_type[static_cast<int>(own_type)];
    const V inverse_spacing = look_up(grids.inverse_spacing, other_type);
    const V in_spacings = smaller(r.value() * inverse_spacing, V(Real{intervals}));
    const V interval = round_down(in_spacings);
    const ValueAndSlope<V> energy =
        cubic_at(look_up(cubics, look_up(grids.first_row, other_type) + interval), in_spacings - interval);
    return {energy.value, -energy.slope * inverse_spacing * r.inverse};
  }
};

}  // namespace a2::md
