// The files of an MD run that hold atoms: the trajectories and final.data.
#pragma once

#include "io/atoms/trajectory.hpp"
#include "solver/md/output/staged_frame.hpp"
#include "solver/md/output/stored_atoms.hpp"
#include "solver/method/collective_writer.hpp"

namespace a2::md {

/// Writes atoms to the output folder. The main thread only copies a rank's own atoms to the host. Behind the run, the
/// writers' threads order them, and those of the first island write their pieces of each file side by side.
///
/// The constructor and the calls that take atoms are collective.
class MdOutput {
 public:
  MdOutput(const comm::ParallelContext& context, const MdCase& md);

  /// Adds to a tally the memory that frames take on a rank with so many atoms.
  static void count_memory(MemoryTally& tally, const MdCase& md, Index atoms);

  /// The bytes of an atom that a frame copies to the host.
  static std::size_t frame_bytes_per_atom(const MdCase& md);

  void open(const Path& folder);
  const Path& folder() const { return folder_; }

  /// Appends a synchronised solver's atoms to each trajectory. The frame before must have been written. `measures` is
  /// an array on the device, in the order of the solver's atoms, or null if the case asks for no `output.per_atom`.
  void write_frame(const MdSolver& solver, const AtomMeasures* measures, Index step, double time,
                   io::AsyncWriter& writer);

  /// Makes the frames so far durable, as a checkpoint needs.
  void sync(io::AsyncWriter& writer);

  /// Has the writer order the atoms, so that its later tasks can read their arrays.
  void order(StoredAtoms& atoms, io::AsyncWriter& writer);

  /// Writes final.data, a LAMMPS data file from which another run can start.
  void write_final_data(StoredAtoms& atoms, const Box& box, io::AsyncWriter& writer);

 private:
  Path h5md_path() const { return folder_ / "trajectory.h5md"; }
  Path dump_path() const { return folder_ / "trajectory.lammpsdump"; }
  Path xyz_path() const { return folder_ / "trajectory.extxyz"; }
  std::vector<Path> text_trajectories() const;
  Path final_data_path() const { return folder_ / "final.data"; }

  // These run on the writer's thread.
  template <class Own>
  void add_frame(const io::FrameHeader& header, int count, const Own& own);
  io::FrameChunks begin_h5md_frame(const io::FrameHeader& header);

  const MdCase& md_;
  bool is_root_;
  Index writing_ranks_;
  io::TrajectoryLayout layout_;
  Path folder_;
  StagedFrame<float> rounded_frame_;  ///< For H5MD alone.
  StagedFrame<double> exact_frame_;   ///< For text.
  StagedMeasures measures_;
  method::CollectiveWriter collective_;
  std::optional<io::H5mdFile> h5md_;    ///< The root's.
  std::optional<io::File> h5md_atoms_;  ///< It stays open, since an object store uploads a file that is closed.
};

}  // namespace a2::md
