// Atoms on the hosts in the order of their ids, each rank with an even share: the form in which checkpoints take them.
#pragma once

#include <map>

#include "io/hdf5/distributed_array.hpp"
#include "kernels/md/output/frame_atoms.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

/// A copy of a solver's atoms, for checkpoints and final.data. Its columns are copied as the device has them, and any
/// thread can then order them in place. Their memory is pinned, and so is kept from one copy to the next.
class StoredAtoms {
 public:
  /// Which positions and velocities are meant: the present step's, or those when the neighbour lists were built.
  enum class Moment : std::uint8_t { now, listed };

  StoredAtoms(const comm::ParallelContext& context, const MdCase& md);

  /// Adds to a tally the memory of a rank with so many atoms, while it orders them.
  static void count_memory(MemoryTally& tally, const MdCase& md, Index atoms);

  /// The size of a checkpoint's arrays, over all ranks.
  static double checkpoint_bytes(const MdCase& md);

  /// Makes room for this rank's share, to be filled from a checkpoint through `arrays`.
  void make_room();

  /// Copies this rank's atoms from a synchronised solver. `order` must come before they are read.
  void copy_from(const MdSolver& solver);

  /// Gives each rank its share, in order and wrapped into the box, unless it has it already. It is collective over
  /// `ranks`, which must be the calling thread's own communicator.
  void order(const comm::Communicator& ranks);

  /// Loads these atoms into a solver, collectively.
  void give_to(MdSolver& solver, const ExtendedState& extended, Moment moment) const;

  /// Whether a synchronised solver's positions and velocities are these, bit for bit. It is collective.
  bool match(const MdSolver& solver) const;

  /// The number of atoms in this rank's share, and the n-th of them.
  int count() const { return static_cast<int>(share_.size()); }
  FrameAtom<double> in_frame(int n) const {
    return {share_.begin + n, columns_.position.data()[n], columns_.velocity.data()[n], columns_.image.data()[n]};
  }

  /// The arrays of a checkpoint or an export. They refer to these atoms, and last until the next copy.
  std::vector<io::DistributedArray> arrays() const;

 private:
  struct HostColumns {
    Buffer<Xyz> position, velocity, force, origin, anchor, listed_position, listed_velocity;
    Buffer<Identity> identity;  ///< Its image flags are those of the listed position.
    Buffer<Int3> image;

    void reserve(Allocator& allocator, const MdCase& md, Index atoms);
  };

  /// Sends each atom's value to the rank whose share has it, which calls `visit(place in the share, value)`.
  template <class T, class Visit>
  void send_to_shares(const comm::Communicator& ranks, std::span<const Identity> identities, std::span<const T> values,
                      const Visit& visit) const;

  /// Fetches, collectively, the positions of the constraint centres of this rank's share that are in another's.
  std::map<Index, Xyz> centres_elsewhere(const Xyz* positions) const;

  /// The array of one of the atoms' vectors. `vector(n)` refers to that of the share's n-th atom.
  template <class VectorOf>
  io::DistributedArray vectors(const std::string& name, const VectorOf& vector) const;

  /// The array of a number that never changes. It is written for readers, and not read back.
  io::DistributedArray labels(const std::string& name, io::Precision precision,
                              const std::function<double(Index)>& label) const;

  const comm::Communicator& ranks_;
  Device& device_;
  const MdCase& md_;
  Range share_;
  HostColumns columns_;

  /// A copy that is still in the solver's order.
  struct Unordered {
    Index count;
    Box box;
  };
  std::optional<Unordered> unordered_;
};

/// Loads the case's initial atoms into a solver, collectively.
void load_system(MdSolver& solver, const MdCase& md);

}  // namespace a2::md
