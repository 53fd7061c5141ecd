// The keys of a case for which a data file or a preset can supply defaults. final.data holds them in its header, so
// that it describes the whole model.
#pragma once

#include "base/xyz.hpp"
#include "io/case/case_file.hpp"
#include "kernels/md/pair/pair_style.hpp"

namespace a2::md {

// The values that these keys may take.
inline const std::vector<std::string> boundary_kinds{"periodic", "wall"};
inline const std::vector<std::string> pair_shifts{"none", "energy", "force"};
inline const std::vector<std::string> mixing_rules{"geometric", "arithmetic"};
inline const std::vector<std::string> coulomb_styles{"pme", "none"};
inline constexpr io::Bounds special_weights{.least = 0, .most = 1};
inline constexpr io::Bounds coulomb_accuracies{.least = 1e-10, .most = 1e-2};

/// The value of `pair.shift` for a shift.
inline const std::string& name_of(Shift shift) { return pair_shifts[static_cast<int>(shift)]; }

/// Reads a list of chemical symbols, in which "X" stands for no element.
std::vector<std::string> read_elements(io::CaseFile& file, const std::string& key);

/// The defaults that a system brings. The case overrules each of them.
struct CaseDefaults {
  std::array<bool, 3> periodic{true, true, true};
  std::vector<std::string> elements;  ///< One for each declared type, or none.
  std::optional<double> cutoff;
  std::optional<std::string> shift;
  std::optional<std::string> mix;
  bool has_tail = false;
  std::optional<Xyz> special_lj;
  std::optional<Xyz> special_coulomb;
  std::optional<std::string> coulomb_style;
  std::optional<double> coulomb_accuracy;
  bool rigid_water = false;
  bool rigid_hydrogen_bonds = false;

  /// Reads the defaults from the TOML in a data file's header. Throws `InputError`.
  static CaseDefaults read(const Path& data_file, const std::string& toml);

  /// A line KEY = VALUE for each default that is set.
  std::vector<std::string> as_toml_lines() const;
};

}  // namespace a2::md
