// Positions and velocities over time, in H5MD or as a LAMMPS dump.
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
};

/// What a frame holds besides its atoms.
struct FrameHeader {
  Index step = 0;
  double time = 0;
  BoxRecord box;
};

/// Where the atoms of an H5MD frame belong: the chunks of their positions, images and velocities.
using FrameChunks = std::array<std::vector<Chunk>, 3>;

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
  Path path_;
  TrajectoryLayout layout_;
  std::optional<JournalledFile> bytes_;
  Index frames_ = 0;
  Index committed_frames_ = 0;
  double commit_seconds_ = 0;
  Stopwatch since_commit_;
};

/// Writes consecutive atoms, from the one with index `first`, into the chunks of `H5mdFile::begin_frame`.
void write_h5md_atoms(File& file, const FrameChunks& chunks, Index first, std::span<const AtomRecord> atoms);

/// The text of a LAMMPS dump's frame, up to its first atom.
std::string dump_header(const TrajectoryLayout& layout, const FrameHeader& header);

/// A LAMMPS dump's lines for consecutive atoms, from the one with index `first`.
std::string dump_lines(const TrajectoryLayout& layout, Index first, std::span<const AtomRecord> atoms);

/// Drops an H5MD file's frames after `last_step`, in place. A file that is not a trajectory of so many atoms is left as
/// it is, and nothing of it counts as kept.
KeptPart rewind_h5md(const Path& path, Index atoms, Index last_step);

/// Finds a LAMMPS dump's frames up to `last_step`, and changes nothing.
KeptPart scan_lammps_dump(const Path& path, Index atoms, Index last_step);

}  // namespace a2::io
