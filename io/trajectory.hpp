// Positions and velocities over time, in H5MD or as a LAMMPS dump.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/atoms.hpp"
#include "io/files.hpp"

namespace a2 {

/// What every frame has in common.
struct TrajectoryLayout {
  Index atoms = 0;
  std::array<bool, 3> periodic{};
  std::string units;           ///< "lj", "metal" or "real".
  std::vector<double> masses;  ///< Of each type.
};

/// Frames, written by one rank, a batch of atoms at a time and by rising id. The file is whole between frames.
class Trajectory {
 public:
  virtual ~Trajectory() = default;

  virtual void begin_frame(Index step, double time, const BoxRecord& box) = 0;
  virtual void add(std::span<const AtomRecord> atoms) = 0;
  virtual void end_frame() = 0;
};

/// Both keep an existing file's whole frames up to and including `last_kept_step`, and drop the rest, so that a resumed
/// run leaves no gap and no repeat. A negative step keeps nothing. Neither creates a file before the first frame.
std::unique_ptr<Trajectory> open_h5md(const Path& path, const TrajectoryLayout& layout, Index last_kept_step);
std::unique_ptr<Trajectory> open_lammps_dump(const Path& path, const TrajectoryLayout& layout, Index last_kept_step);

}  // namespace a2
