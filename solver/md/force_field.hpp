// What acts between the atoms of molecules, besides the pair potential.
#pragma once

#include <optional>

#include "solver/md/system.hpp"
#include "solver/md/units.hpp"

namespace a2 {

/// A kind's coefficients by type, in the order of LAMMPS's style, but with angles in radians.
struct TermStyle {
  std::string name;  ///< Empty if there is no such term.
  std::vector<std::array<double, 4>> by_type;
  // NOLINTNEXTLINE(readability-redundant-member-init): with {}, GCC lets an initialiser list leave it out.
  std::vector<std::vector<double>> as_given{};  ///< The same, as a data file has them.
};

struct ForceField {
  std::array<TermStyle, term::kinds> bonded;

  /// Weights of the pairs that are one, two and three bonds apart.
  Xyz special_lj{};
  Xyz special_coulomb{};

  bool rigid_water = false;
  bool rigid_hydrogen_bonds = false;
  std::optional<double> ghost_range;
  std::optional<double> coulomb_accuracy;  ///< Set exactly if some atom has a charge.
};

// Their results are usable only while the file is sound. Where a system has no use for a key, it gets no default.
ForceField read_force_field(CaseFile& file, const System& system);
TermStyle read_term_style(CaseFile& file, const System& system, term::Kind kind);

}  // namespace a2
