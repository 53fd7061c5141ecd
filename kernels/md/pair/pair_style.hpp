// What an analytic pair style is made of, and how its potential is shifted at the cutoff.
//
// A style is a struct in a file of its own, listed in pair_styles.hpp. It has these static members:
//
//   names                    A `PairStyleNames`.
//   parameters               A `PairParameter` for each key, in the order of LAMMPS's `pair_coeff`.
//   Parameters               A struct of as many doubles, in the same order.
//   Coefficients<V>          A struct of the Vs that `evaluate` needs for a pair of types.
//   coefficients(p, weight)  The `Coefficients<double>` of the potential with parameters p, times the weight.
//   evaluate(c, r)           The unshifted `PairInteraction<V>` at a `Distance<V>`, calling only pair_math.hpp.
//   is_costly                Whether `evaluate` takes much more than a division and a dozen products.
//   instructions_per_entry   For `plan`: a GPU's instructions for the four pairs of a list's entry, in mixed precision.
//
// It may also have these:
//
//   tail(p, cutoff)          The `PairTail`. Without it, `pair.tail` is refused.
//   at_cutoff(p, cutoff)     The `EnergyAndForce` that a shift removes. Without it, `evaluate` gives them.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "kernels/md/pair/pair_interaction.hpp"

namespace a2::md {

struct PairStyleNames {
  std::string_view key;                   ///< The value of `pair.style`.
  std::string_view title;                 ///< The potential's name in the log and in messages.
  std::string_view lammps;                ///< The LAMMPS style with the same coefficients.
  std::string_view lammps_shifted_force;  ///< Its variant with a shifted force; empty if LAMMPS has none.
  std::string_view lammps_with_ewald;     ///< Its variant with the real-space Ewald term; empty if LAMMPS has none.
};

/// How a parameter between unlike types follows from its values between like types.
enum class Mixing : std::uint8_t {
  none,       ///< It does not, so every pair of types must be given.
  geometric,  ///< It is their geometric mean.
  by_rule,    ///< It is their geometric or their arithmetic mean, as `pair.mix` says.
};

struct PairParameter {
  std::string_view key;  ///< The parameter's name in `pair.types` and `pair.pairs`.
  double least;          ///< Its least allowed value, which must not exceed zero: unused types are given zeros.
  Mixing mixing = Mixing::none;
};

/// The long-range corrections for g(r) = 1 beyond the cutoff (Allen and Tildesley, Computer Simulation of Liquids).
struct PairTail {
  double energy;  ///< The integral of u(r) r^2 from the cutoff to infinity.
  double virial;  ///< The integral of -u'(r) r^3 / 3 over the same range.
};

struct EnergyAndForce {
  double energy;
  double force;
};

/// What is made to vanish at the cutoff. Shifting the force shifts the energy too.
enum class Shift : std::uint8_t { none, energy, force };

/// A style's potential between two types, shifted: u(r) + energy_shift + force_shift r. Tables hold it as a row of
/// numbers, in the order of its members.
template <class Style, class V>
struct ShiftedPotential {
  static constexpr std::size_t style_numbers = sizeof(typename Style::template Coefficients<double>) / sizeof(double);
  static constexpr std::size_t numbers = style_numbers + 2;

  typename Style::template Coefficients<V> coefficients;
  V energy_shift;
  V force_shift;

  template <class Row>
  A2_FORMULA static ShiftedPotential from_row(const Row& row) {
    return from_row(row, std::make_index_sequence<style_numbers>());
  }

  /// The energy and the force. A `shift` other than `Shift::force` promises that the force's shift is zero.
  template <Shift shift>
  A2_FORMULA PairInteraction<V> at(const Distance<V>& r) const {
    PairInteraction<V> pair = Style::evaluate(coefficients, r);
    pair.energy = pair.energy + energy_shift;
    if constexpr (shift == Shift::force) {
      const V distance = square_root(r.squared);
      pair = {pair.energy + force_shift * distance, pair.force_over_r - force_shift * distance * r.inverse_squared};
    }
    return pair;
  }

 private:
  template <class Row, std::size_t... n>
  A2_FORMULA static ShiftedPotential from_row(const Row& row, std::index_sequence<n...> /*indices*/) {
    return {{V(row[n])...}, V(row[style_numbers]), V(row[style_numbers + 1])};
  }
};

}  // namespace a2::md
