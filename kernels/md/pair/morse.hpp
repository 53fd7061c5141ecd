// The Morse pair style (Phys. Rev. 34, 57, 1929): u(r) = d0 (x^2 - 2 x), where x = exp(-alpha (r - r0)).
// Its well has the depth d0 at r0. It has no mixing rule.
#pragma once

#include "kernels/md/pair/pair_style.hpp"

namespace a2::md {

struct Morse {
  static constexpr PairStyleNames names{.key = "morse",
                                        .title = "Morse",
                                        .lammps = "morse",
                                        .lammps_shifted_force = "morse/smooth/linear",
                                        .lammps_with_ewald = ""};
  static constexpr std::array parameters{PairParameter{.key = "d0", .least = 0},
                                         PairParameter{.key = "alpha", .least = 0},
                                         PairParameter{.key = "r0", .least = 0}};
  static constexpr bool is_costly = true;
  static constexpr double instructions_per_entry = 100;

  template <class V>
  struct Coefficients {
    V d0;
    V alpha;
    V r0;
  };
  using Parameters = Coefficients<double>;

  static Coefficients<double> coefficients(const Parameters& of, double weight) {
    return {weight * of.d0, of.alpha, of.r0};
  }

  /// The energy, and the force -u'(r) = 2 alpha d0 (x^2 - x) over r.
  template <class V>
  A2_FORMULA static PairInteraction<V> evaluate(const Coefficients<V>& of, const Distance<V>& r) {
    const V x = exponential(of.alpha * (of.r0 - r.value()));
    return {of.d0 * x * (x - V(2)), V(2) * of.alpha * of.d0 * x * (x - V(1)) * r.inverse};
  }
};

}  // namespace a2::md
