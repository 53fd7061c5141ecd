// Reads the tables of an embedded-atom (EAM) potential, in DYNAMO's formats: funcfl, setfl and Finnis-Sinclair.
#pragma once

#include <vector>

#include "io/files/files.hpp"

namespace a2::io {

/// A function's values at 0, `spacing`, 2 `spacing` and so on.
struct Samples {
  double spacing = 0;
  std::vector<double> values;
};

/// An EAM potential in metal units. The lists for pairs of elements are indexed by `first * elements + second`.
struct EamTables {
  double cutoff = 0;
  std::vector<std::string> elements;  ///< A funcfl file's one element has the symbol of its atomic number.
  std::vector<double> masses;
  std::vector<Samples> embedding;     ///< F(rho) of each element.
  std::vector<Samples> density;       ///< What an atom of `first` adds to rho at an atom of `second`.
  std::vector<Samples> r_times_pair;  ///< The pair energy times the distance, r phi(r).
};

/// Reads an EAM file, plain or gzip, and tells its format from its content. Throws `InputError` with the file, line and
/// cause.
EamTables read_eam_file(const Path& path);

}  // namespace a2::io
