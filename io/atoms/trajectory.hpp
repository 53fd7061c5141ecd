// Positions and velocities over time, in H5MD, as a LAMMPS dump or in extended XYZ.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/stopwatch.hpp"
#include "io/atoms/atoms.hpp"
#include "io/files/kept_part.hpp"
#include "io/hdf5/hdf5_file.hpp"

namespace a2::io {

/// What the frames of a trajectory have in common.
struct TrajectoryLayout {
  Index atoms = 0;
  std::array<bool, 3> periodic{};
  std::string units;                            ///< The system of units: "lj", "metal" or "real".
  std::vector<double> masses;                   ///< A mass for each type.
  std::function<AtomRecord(Index)> named_atom;  ///< The id and type of the atom with a given index.
  AtomLabels labels{};
  // NOLINTNEXTLINE(readability-redundant-member-init): with {}, GCC lets an initialiser list leave this out.
  std::vector<std::string> elements{};  ///< A chemical symbol or `no_element` for each type, or none.
  bool has_energy = false;              ///< Whether the frames to be written have each atom's potential energy.
  bool has_stress = false;              ///< Whether they have each atom's stress.
};

/// What a frame holds besides its atoms.
struct FrameHeader {
  Index step = 0;
  double time = 0;
  BoxRecord box;
};

/// What a frame may hold of an atom besides its state.
struct MeasureRecord {
  double energy = 0;
  std::array<double, 6> stress{};  ///< xx, yy, zz, xy, xz and yz, in pressure times volume.
};

/// Consecutive atoms of a frame, from the one with index `first`.
struct FramePiece {
  Index first = 0;
  std::span<const AtomRecord> atoms;
  // NOLINTNEXTLINE(readability-redundant-member-init): with {}, GCC lets an initialiser list leave this out.
  std::span<const MeasureRecord> measures{};  ///< One for each atom, if the layout has energy or stress.
};

/// Where the atoms of an H5MD frame belong: the chunks of their positions, images, velocities, energies and stresses.
/// What the frame lacks has none.
using FrameChunks = std::array<std::vector<Chunk>, 5>;

/// The structure of an H5MD file, which one rank keeps. The atoms of a frame go in by `write_h5md_atoms`, from any rank
/// of the same node. The file holds whole frames at every moment, so it can be read while the run goes on, and survives
/// a crash.
class H5mdFile {
 public:
  /// Opens a file to add frames to. A new one is not created before its first frame.
  H5mdFile(Path path, TrajectoryLayout layout);

  /// Adds a frame without its atoms, and returns the chunks in which those belong.
  FrameChunks begin_frame(const FrameHeader& header);

  /// Ends the frame, once all its atoms have been written.
  void end_frame();

  /// Returns once the frames so far would survive a power cut. None may be unfinished.
  void sync();

 private:
  /// Turns the box's edges from vectors into matrices, unless they are already, and commits that.
  void allow_tilt();

  Path path_;
  TrajectoryLayout layout_;
  std::optional<JournalledFile> bytes_;
  bool has_edge_matrices_ = false;
  Index frames_ = 0;
  Index committed_frames_ = 0;
  double commit_seconds_ = 0;
  Stopwatch since_commit_;
};

/// Writes a piece of a frame into the chunks of `H5mdFile::begin_frame`.
void write_h5md_atoms(File& file, const FrameChunks& chunks, const FramePiece& piece);

/// The text of a LAMMPS dump's frame, up to its first atom.
std::string dump_header(const TrajectoryLayout& layout, const FrameHeader& header);

/// A LAMMPS dump's lines for a piece of a frame.
std::string dump_lines(const TrajectoryLayout& layout, const FramePiece& piece);

/// The first two lines of a frame in extended XYZ.
std::string xyz_header(const TrajectoryLayout& layout, const FrameHeader& header);

/// The lines of extended XYZ for a piece of a frame. ASE's cells have no origin, so positions are from the low corner.
std::string xyz_lines(const TrajectoryLayout& layout, const FrameHeader& header, const FramePiece& piece);

/// Drops an H5MD file's frames after `last_step`, in place. A file that is not a trajectory of so many atoms is left as
/// it is, and nothing of it counts as kept.
KeptPart rewind_h5md(const Path& path, Index atoms, Index last_step);

/// Finds a LAMMPS dump's frames up to `last_step`, and changes nothing.
KeptPart scan_lammps_dump(const Path& path, Index atoms, Index last_step);

/// Finds an extended XYZ trajectory's frames up to `last_step`, and changes nothing.
KeptPart scan_xyz_trajectory(const Path& path, Index atoms, Index last_step);

}  // namespace a2::io
