// Writes a LAMMPS data file from atoms in memory.
#pragma once

#include "io/lammps/lammps_data_writer.hpp"

namespace a2::test {

/// Writes each section in two parts, as two ranks would.
inline void write_data_file(const Path& path, const io::BoxRecord& box, std::span<const io::AtomRecord> atoms,
                            std::span<const double> masses, const io::ModelListing& model = {}) {
  io::write_data_header(path, box, std::ssize(atoms), masses, model);
  const Index half = std::ssize(atoms) / 2;
  std::string text = io::atom_lines(model, 0, atoms.first(half)) + io::atom_lines(model, half, atoms.subspan(half)) +
                     io::velocity_lines(0, atoms.first(half)) + io::velocity_lines(half, atoms.subspan(half));
  for (int kind = 0; kind < io::term::kinds; ++kind) {
    for (const int part : {0, 1}) text += io::term_lines(model, kind, even_share(model.bonded[kind].count, 2, part));
  }
  io::append_to_file(path, text);
}

}  // namespace a2::test
