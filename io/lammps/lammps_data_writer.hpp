// Writes LAMMPS data files, for systems that may be too large to hold in memory.
#pragma once

#include "io/lammps/lammps_data.hpp"

namespace a2::io {

/// A bonded term with its atoms by id.
struct TermOfIds {
  int type;
  std::array<Index, 4> atoms;
};

/// All terms of one kind. There may be too many to hold, so they are asked for one by one.
struct TermListing {
  int types = 0;
  std::string style;
  std::vector<std::vector<double>> coefficients;  ///< A row for each type, or none.
  Index count = 0;
  std::function<TermOfIds(Index)> term;
};

/// The pair coefficients. There may be too many to hold, so they are asked for one by one.
struct PairListing {
  std::string style;
  std::string row_style;                                      ///< The style that each row names, under a hybrid style.
  bool is_by_pair = false;                                    ///< Whether to write PairIJ Coeffs, not Pair Coeffs.
  std::function<std::vector<double>(int, int)> coefficients;  ///< The row of two types; null for no section.
};

/// What a data file holds beyond the atoms' types, positions and velocities.
struct ModelListing {
  std::string units;
  std::vector<std::string> comments;  ///< Lines of the header, each to follow a #.
  std::string atom_style = "atomic";
  std::vector<std::string> elements;  ///< A chemical symbol or `no_element` for each type, or none.
  AtomLabels labels;                  ///< Molecule ids and charges. A column that the style has and these lack is zero.
  PairListing pairs;
  std::array<TermListing, term::kinds> bonded;
};

/// Begins a data file, with all that comes before its atoms. The lines of every atom follow, then those of every
/// velocity, and then those of each kind of term.
void write_data_header(const Path& path, const BoxRecord& box, Index atoms, std::span<const double> masses,
                       const ModelListing& model);

// The lines of a section for consecutive atoms, from the one with index `first`, or for a range of terms. The
// section's heading comes with its first line, so any ranks can each format a part.
std::string atom_lines(const ModelListing& model, Index first, std::span<const AtomRecord> atoms);
std::string velocity_lines(Index first, std::span<const AtomRecord> atoms);
std::string term_lines(const ModelListing& model, int kind, Range terms);

}  // namespace a2::io
