// The Lennard-Jones pair style: u(r) = 4 epsilon ((sigma / r)^12 - (sigma / r)^6).
#pragma once

#include "kernels/md/pair/pair_style.hpp"

namespace a2::md {

struct LennardJones {
  static constexpr PairStyleNames names{.key = "lj",
                                        .title = "Lennard-Jones",
                                        .lammps = "lj/cut",
                                        .lammps_shifted_force = "lj/smooth/linear",
                                        .lammps_with_ewald = "lj/cut/coul/long"};
  static constexpr std::array parameters{PairParameter{.key = "epsilon", .least = 0, .mixing = Mixing::geometric},
                                         PairParameter{.key = "sigma", .least = 0, .mixing = Mixing::by_rule}};
  static constexpr bool is_costly = false;
  static constexpr double instructions_per_entry = 51;

  struct Parameters {
    double epsilon;
    double sigma;

    // The coefficients in u(r) = c12 / r^12 - c6 / r^6.
    double c6() const { return 4 * epsilon * std::pow(sigma, 6); }
    double c12() const { return c6() * std::pow(sigma, 6); }
  };

  /// The coefficients in -u'(r) = repulsion / r^13 - attraction / r^7. Every step needs the force, and few the energy.
  template <class V>
  struct Coefficients {
    V repulsion;
    V attraction;
  };

  static Coefficients<double> coefficients(const Parameters& of, double weight) {
    return {weight * (12 * of.c12()), weight * (6 * of.c6())};
  }

  template <class V>
  A2_FORMULA static PairInteraction<V> evaluate(const Coefficients<V>& of, const Distance<V>& r) {
    const V inverse_r4 = r.inverse_squared * r.inverse_squared;
    const V inverse_r6 = inverse_r4 * r.inverse_squared;
    return {(of.repulsion * inverse_r6 * V(1.0 / 12) - of.attraction * V(1.0 / 6)) * inverse_r6,
            (of.repulsion * inverse_r6 - of.attraction) * (inverse_r4 * inverse_r4)};
  }

  /// The values that a shift removes, rounded as in stored runs, which must resume bit for bit.
  static EnergyAndForce at_cutoff(const Parameters& of, double cutoff) {
    return {of.c12() / std::pow(cutoff, 12) - of.c6() / std::pow(cutoff, 6),
            12 * of.c12() / std::pow(cutoff, 13) - 6 * of.c6() / std::pow(cutoff, 7)};
  }

  static PairTail tail(const Parameters& of, double cutoff) {
    const double repulsion = of.c12() / (9 * std::pow(cutoff, 9));
    const double attraction = of.c6() / (3 * std::pow(cutoff, 3));
    return {repulsion - attraction, 4 * repulsion - 2 * attraction};
  }
};

}  // namespace a2::md
