// u(r) = a / r^12 - b / r^6 + c + d r, where c and d are whatever shift makes u, or u and u', vanish at the cutoff.
#pragma once

#include "kernels/md/pair_term.hpp"

namespace a2 {

template <class Real, bool has_many_types, bool shifts_force>
struct LennardJones {
  static constexpr bool gives_density = false;
  static constexpr bool reads_slopes = false;
  static constexpr bool reads_types = has_many_types;
  static constexpr bool reads_tables = has_many_types;

  Coefficients<Real> of_one_type;
  const Coefficients<Real>* by_pair_of_types;
  Real types;

  template <class V>
  A2_FORMULA PairTerm<V> operator()(V r2, const Partner<V>& own, const Partner<V>& other) const {
    Coefficients<V> of{of_one_type.a, of_one_type.b, of_one_type.c, of_one_type.d};
    if constexpr (has_many_types) of = look_up(by_pair_of_types, own.type * types + other.type);
    const V inverse_r2 = reciprocal(r2);
    const V inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    PairTerm<V> term{(of.a * inverse_r6 - of.b) * inverse_r6 + of.c,
                     (Real{12} * of.a * inverse_r6 - Real{6} * of.b) * inverse_r6 * inverse_r2};
    if constexpr (shifts_force) {
      const V r = square_root(r2);
      term = {term.energy + of.d * r, term.force_over_r - of.d * r * inverse_r2};
    }
    return term;
  }
};

}  // namespace a2
