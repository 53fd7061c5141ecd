// The counts and the box at the top of a LAMMPS data file.
#pragma once

#include <map>

#include "io/atoms/cell.hpp"
#include "io/files/line_reader.hpp"

namespace a2::io {

/// The limit on ids, which pass through doubles on their way to HDF5.
inline constexpr Index largest_atom_id = Index{1} << 53;

// The limits on the types that a file declares, used or not. Whole force fields have some thousands.
inline constexpr Index most_declared_atom_types = 10'000;
inline constexpr Index most_declared_term_types = 10'000'000;

/// The start of a header comment that holds a key of a case.
inline constexpr std::string_view case_key_prefix = " a2solve: ";

struct LammpsHeader {
  std::string units;      ///< The units that the title states; may be empty.
  std::string case_keys;  ///< TOML from the comments that start with `case_key_prefix`, each on its line of the file.
  RestrictedCell cell;
  std::map<std::string_view, Index> counts;  ///< The count by keyword, such as "bond types"; zero if absent.

  // The subject is "atom", "bond", "angle", "dihedral" or "improper".
  Index number_of(std::string_view subject) const { return counts.at(std::string(subject) + "s"); }
  int types_of(std::string_view subject) const { return static_cast<int>(counts.at(std::string(subject) + " types")); }

  bool has_terms() const;
};

/// Reads the header, and leaves `lines` on the first section's heading. Refuses features that a2solve lacks, and counts
/// that cannot fit in memory.
LammpsHeader read_lammps_header(LineReader& lines);

}  // namespace a2::io
