// Reads LAMMPS's files for many-body potentials (`pair_style sw` and `tersoff`) and for `pair_style table`. Every
// failure is an `InputError` with the file, line and cause.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/path.hpp"
#include "base/range.hpp"

namespace a2::io {

struct TripletFile {
  struct Entry {
    std::vector<double> values;
    Index line;
  };

  std::string units;                  ///< Those that the first line states; empty if it has none.
  std::vector<std::string> elements;  ///< In the order in which they first appear.
  std::map<std::array<std::string, 3>, Entry> entries;
};

/// Reads entries of three elements and so many numbers, each of which begins on a line of its own.
TripletFile read_triplet_file(const Path& path, std::size_t numbers);

/// One section of a file of pair tables.
struct PairTable {
  std::vector<double> distances;  ///< Rising.
  std::vector<double> energies;
  std::vector<double> forces;
  std::optional<std::array<double, 2>> slopes_of_force;  ///< At the two ends, if the section gives them.
};

struct PairTableFile {
  std::string units;                        ///< Those that the first line states; empty if it has none.
  std::map<std::string, PairTable> tables;  ///< By keyword.
};

PairTableFile read_pair_table_file(const Path& path);

}  // namespace a2::io
