// Reads a system from extended XYZ, as ASE writes it.
#pragma once

#include "io/atoms/system_model.hpp"
#include "io/files/files.hpp"

namespace a2::io {

struct XyzFrame {
  /// The system, rotated into LAMMPS's form. Its types are its species, in the order of their first appearance, and its
  /// ids count from 1. Its velocities are in ASE's units, and it has masses only if the file does.
  SystemModel system;
  std::array<bool, 3> periodic{};
  std::string unread_velocities;  ///< The name of a column of velocities in unknown units; usually empty.
};

/// Whether a file's name ends in .xyz or .extxyz, perhaps followed by .gz.
bool is_xyz_file(const Path& path);

/// Reads a frame of a plain or gzip file. Frames count from 0, or if negative back from the end, and `frame` may be
/// left out if there is only one. Throws `InputError` with the file, line and cause.
XyzFrame read_extended_xyz(const Path& path, std::optional<Index> frame);

/// ASE's unit of time, angstrom sqrt(dalton / eV), in the units "metal" or "real". It is 1 in "lj".
double ase_time_unit(std::string_view units);

}  // namespace a2::io
