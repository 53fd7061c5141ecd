// The case's [pair] section: a pair potential, analytic or tabulated, or an embedded-atom (EAM) or many-body potential.
#pragma once

#include <variant>

#include "kernels/md/many_body/stillinger_weber.hpp"
#include "kernels/md/many_body/tersoff.hpp"
#include "kernels/md/pair/splines.hpp"
#include "solver/md/case/forces/pair_style.hpp"
#include "solver/md/case/system/system.hpp"

namespace a2::md {

/// An analytic pair potential. Its types are the declared ones, which count from 1.
struct AnalyticPotential {
  using ByPair = std::map<std::pair<int, int>, PairValues>;

  const PairStyle* style = nullptr;
  ByPair given;  ///< The parameters that the case and its source list, lower type first. Every like pair is there.
  bool mixes_arithmetically = false;
  Shift shift = Shift::none;
  bool has_tail = false;

  /// The parameters of a pair of types: those given, or else those mixed.
  PairValues of(int first, int second) const;

  /// The parameters that the mixing rule gives a pair of types. They are zero if the style has no rule.
  PairValues mixed(int first, int second) const;

  /// Whether a parameter is mixed by its arithmetic mean, and not by its geometric one.
  bool is_arithmetic(const PairParameter& parameter) const {
    return parameter.mixing == Mixing::by_rule && mixes_arithmetically;
  }

  /// Whether any parameters are given for a pair of unlike types.
  bool lists_unlike_pairs() const;
};

/// Functions on one even grid, as `Splines` reads them.
struct SplineTable {
  std::vector<Cubic<double>> cubics;
  Index intervals = 0;
  double spacing = 0;
};

/// The splines of an EAM potential, by the types of the system's cell, or by pairs of them.
struct EamPotential {
  SplineTable embedding;
  SplineTable density;
  SplineTable r_times_pair;
};

/// The potential between two types from a formula or a table, with any shift.
struct TabulatedPair {
  int first, second;
  double cutoff;
  std::string source;  ///< The formula or the table's keyword, for the log.
  /// The energy and its slope at even steps from zero to the cutoff. They are NaN below any least distance.
  std::vector<ValueAndSlope<double>> points;
  double least_distance = 0;

  /// Splines through the points, or through every few of them.
  std::vector<Cubic<double>> splines(int intervals) const;

  /// Whether it has a minimum within a twelfth of its cutoff, where the splines of mixed precision are too coarse.
  bool has_narrow_well() const;
};

struct TabulatedPotential {
  std::vector<TabulatedPair> pairs;
  std::string shift;  ///< The value of `pair.shift`.  ///< One for each pair of types that atoms have.
};

/// The rows of a many-body style's `ParameterTable`s, by the types of the system's cell.
template <class Pair, class Triplet>
struct ManyBodyRows {
  std::vector<Pair> pairs;
  std::vector<Triplet> triplets;
};

using StillingerWeberRows = ManyBodyRows<StillingerWeberPair, StillingerWeberTriplet>;
using TersoffRows = ManyBodyRows<TersoffPair, TersoffTriplet>;

/// What acts between all atoms within the cutoff, apart from their charges. It has one of the four kinds.
struct Potential {
  std::string description;
  double cutoff = 0;
  double tail_energy = 0;             ///< The tail correction to the energy, times the volume.
  double tail_virial = 0;             ///< The tail correction to the pressure, times the volume squared.
  Path file;                          ///< The file that the potential is from, if any.
  std::string units;                  ///< The units that the file is in; empty if it does not say.
  std::vector<std::string> elements;  ///< For a potential of elements, that of each declared type.
  std::vector<double> masses;         ///< The masses of those elements, if they are known.
  std::optional<AnalyticPotential> analytic;
  std::optional<EamPotential> eam;
  std::optional<TabulatedPotential> tabulated;
  std::optional<std::variant<StillingerWeberRows, TersoffRows>> many_body;

  bool is_of_pairs() const { return analytic || tabulated; }

  /// An analytic potential times a weight, for each pair of the types of the system's cell, at
  /// `first * types + second`. Any other gives zeros.
  std::vector<AnyPairPotential> by_pair_of_types(const System& system, double weight = 1) const;
};

/// Reads [pair]. The result is usable only while the file is sound.
Potential read_potential(io::CaseFile& file, const System& system);

// The parts of `read_potential`, once the style is known.
Potential read_analytic_potential(io::CaseFile& file, const System& system, const PairStyle& style);
Potential read_eam_potential(io::CaseFile& file, const System& system);
Potential read_formula_potential(io::CaseFile& file, const System& system);
Potential read_table_potential(io::CaseFile& file, const System& system);
Potential read_stillinger_weber_potential(io::CaseFile& file, const System& system);
Potential read_tersoff_potential(io::CaseFile& file, const System& system);

}  // namespace a2::md
