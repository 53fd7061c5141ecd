// The case's [system] and [boundary] sections: the atoms that a run starts from, as copies of one cell.
#pragma once

#include "io/case/case_file.hpp"
#include "solver/md/case/case_defaults.hpp"
#include "solver/md/case/system/whole_molecules.hpp"
#include "solver/md/case/units.hpp"

namespace a2::md {

/// The most types that atoms may have. A data file may declare more.
inline constexpr int most_types = 256;

/// The atoms that a case starts from: copies of one cell, be it a lattice's, a preset's or a data file's.
struct System {
  /// The cell. Its atoms lie inside it, with image flags that make its molecules whole. If it declares over
  /// `most_types`, its `types` and its atoms' types count only the used ones; its masses and parameters stay as
  /// declared.
  io::SystemModel cell;
  std::vector<int> type_numbers;   ///< For each of the cell's types, the number that cases and files know it by.
  std::vector<bool> is_type_used;  ///< For each declared type, from the first, whether any atom has it.
  CaseDefaults defaults;
  Bonding bonding;
  std::array<Index, 3> copies{1, 1, 1};
  std::array<bool, 3> periodic{true, true, true};
  Xyz vacuum{};            ///< The empty length along each axis, half on each side of the copies.
  Path data_file;          ///< The data file that the cell is from, if any.
  std::string atom_style;  ///< That file's atom style, which final.data keeps.
  std::string preset;      ///< The name of the preset that the cell is from, if any.

  /// The number of atoms, in floating point, so that no case overflows it.
  double size() const;
  double cells() const { return size() / static_cast<double>(cell.atoms.size()); }
  Index count() const { return static_cast<Index>(size()); }
  std::vector<double> count_by_type() const;
  Box box() const;
  /// The part of the box that the copies fill.
  Box filled_box() const;
  bool has_walls() const { return !periodic[0] || !periodic[1] || !periodic[2]; }
  bool has_bonds() const { return !cell.bonded[io::term::bond].terms.empty(); }
  int declared_types() const { return static_cast<int>(is_type_used.size()); }
  Index used_types() const { return std::count(is_type_used.begin(), is_type_used.end(), true); }
  bool uses_type(int number) const { return is_type_used[number - 1]; }
  bool is_lattice() const { return data_file.empty() && preset.empty(); }

  /// The atom with this index, in the order of ids. With N atoms in the cell, it is atom `index % N` of copy
  /// `index / N`, with its declared type. Each copy's ids follow those of the one before, and its molecules are whole.
  io::AtomRecord atom(Index index) const;

  /// The atom with this index as `atom` gives it, but with only its id and its declared type.
  io::AtomRecord named_atom(Index index) const {
    const io::AtomRecord& in_cell = cell.atoms[index % std::ssize(cell.atoms)];
    return {.id = in_cell.id + index / std::ssize(cell.atoms) * cell.atoms.back().id,
            .type = type_numbers[in_cell.type - 1]};
  }

  /// An atom's type as the solver's tables count them: its place among the cell's types, from 0.
  int type_index(Index index) const { return cell.atoms[index % std::ssize(cell.atoms)].type - 1; }

  /// The atoms' charges and molecule ids, as functions that refer to this system. Each copy's molecule ids follow those
  /// of the one before, except for 0, which means none.
  io::AtomLabels labels() const;

  /// Names a line of the cell's source, for messages.
  std::string source_of(Index line) const;
};

/// Reads [system] and [boundary], but for masses and velocities. The result is usable only while the file is sound.
System read_system(io::CaseFile& file, std::uint32_t seed);

/// Reads the units from md.units, or else from the data file's title or the preset. Only a lattice and extended XYZ
/// have a default.
Units read_units(io::CaseFile& file, const System& system);

}  // namespace a2::md
