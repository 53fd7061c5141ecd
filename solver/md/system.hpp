#pragma once

#include "io/case_file.hpp"
#include "io/lammps_data.hpp"
#include "kernels/md/atoms.hpp"

namespace a2 {

inline constexpr int most_types = 256;

/// The atoms that a case starts from: copies of one cell, be it a lattice's or a data file's.
struct System {
  LammpsData cell;  ///< Its atoms lie inside it.
  std::array<Index, 3> copies{1, 1, 1};
  std::array<bool, 3> periodic{true, true, true};
  Path data_file;  ///< Empty for a lattice.

  /// In floating point, so that no case overflows it.
  double size() const;
  Index count() const { return static_cast<Index>(size()); }
  std::vector<double> count_by_type() const;
  Box box() const;

  /// By rising id. Each copy's ids follow on from those of the one before.
  AtomRecord atom(Index index) const;
};

/// Reads [system] and [boundary], but for masses and velocities. Usable only while the file is sound.
System read_system(CaseFile& file);

}  // namespace a2
