// Reads LAMMPS data files, the input of its `read_data` command.
#pragma once

#include "io/atoms/system_model.hpp"
#include "io/files/files.hpp"

namespace a2::io {

/// The sections Pair Coeffs and PairIJ Coeffs. Only the pair style can tell what their columns mean.
struct PairCoeffs {
  struct Row {
    int first_type;
    int second_type;  ///< In Pair Coeffs, this is the first type again.
    std::vector<double> values;
    Index line;
  };

  std::string style;   ///< The LAMMPS pair style that the heading or the rows name; may be empty.
  std::string remark;  ///< The first word of the heading's comment, if that is no style.
  std::vector<Row> rows;
};

struct LammpsDataFile {
  SystemModel system;  ///< The system, except for its pair parameters, which the caller takes from `pair_coeffs`.
  PairCoeffs pair_coeffs;
  std::string case_keys;  ///< TOML from the header's comments "# a2solve: KEY = VALUE", each on its line of the file.
  std::string atom_style;
  bool heading_names_atom_style = false;
};

/// Reads a data file, plain or gzip, and rotates a general triclinic one into the restricted form. `atom_style` is
/// empty if the case names none. Throws `InputError` with the file, line and cause.
LammpsDataFile read_lammps_data(const Path& path, const std::string& atom_style);

/// The atom styles that `read_lammps_data` knows the columns of.
std::vector<std::string> known_atom_styles();

}  // namespace a2::io
