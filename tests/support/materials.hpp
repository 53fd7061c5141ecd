// A shaken crystal of two elements in a tilted box, and a made-up potential of each style for it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/atoms/atoms.hpp"
#include "io/files/files.hpp"
#include "kernels/md/atoms/upper_triangular.hpp"

namespace a2::test {

// Arithmetic on `Xyz`, which as a `std::array` cannot find these by itself.
using md::operator+, md::operator-, md::operator*;

struct Compound {
  /// A case, in `metal` units, of the file atoms.data. It lacks a potential.
  static const std::string_view case_text;

  /// The keys that give that case each potential, by name.
  static const std::map<std::string, std::vector<std::string>> potentials;

  /// Atoms about 2.4 apart, with opposite charges. A slab has room above and below it, and a tilt only in its plane.
  explicit Compound(const std::array<int, 3>& points, bool is_slab = false);

  void deform(const md::UpperTriangular& stretch);

  /// Writes atoms.data and the potentials' files.
  void write(const Path& folder) const;

  io::BoxRecord box;
  std::vector<io::AtomRecord> atoms;
};

}  // namespace a2::test
