#pragma once

#include "io/lammps_data_writer.hpp"
#include "io/scribe.hpp"
#include "io/trajectory.hpp"
#include "solver/md/stored_atoms.hpp"

namespace a2 {

/// The molecules of all copies, with the coefficients in use. It refers to `md`.
MolecularListing list_molecules(const MdCase& md);

/// The files that hold atoms. Everything is collective, and the root does the writing.
class MdOutput {
 public:
  MdOutput(const Communicator& ranks, const MdCase& md, Path folder);

  const Path& folder() const { return folder_; }
  void write_frame(const StoredAtoms& atoms, const Box& box, Index step, double time, Scribe& scribe);
  void secure(Scribe& scribe);
  void write_final_data(const StoredAtoms& atoms, const Box& box, Scribe& scribe) const;

 private:
  const Communicator& ranks_;
  const MdCase& md_;
  Path folder_;
  std::vector<std::unique_ptr<Trajectory>> trajectories_;
};

}  // namespace a2
