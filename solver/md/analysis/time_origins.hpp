// Where the atoms were at earlier times, for displacements from many time origins.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "kernels/md/analysis/tracers.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

/// The tracers' positions at each time origin. The tracers are all atoms of a type, or a fixed sample of a type that
/// has many. They are kept on the hosts, each rank with the tracers among its even share of the ids.
class TimeOrigins {
 public:
  static constexpr int capacity = 32;

  /// Chooses the tracers, collectively.
  TimeOrigins(comm::ParallelContext& context, const MdCase& md);

  /// Adds to a tally the memory that each of this many ranks may be expected to need.
  static void count_memory(MemoryTally& tally, const System& system, int ranks);

  /// The expected size of `array` over all ranks.
  static double checkpoint_bytes(const System& system);

  /// Makes a synchronised solver's step the latest origin, collectively. Returns the mean squared displacement since
  /// each earlier one, as [origin][type]: along the periodic axes, relative to the centre of mass, and without held
  /// atoms.
  std::vector<std::vector<double>> add(MdSolver& solver);

  void keep_every_other();
  void keep_first(std::size_t count) { origins_.resize(count); }

  /// The present origins, for a checkpoint. Reading it back fills all `capacity`, so `keep_first` must follow.
  io::DistributedArray array();

 private:
  /// The position of each of this rank's tracers from the centre of mass, in fractions of the box.
  using Fractions = std::vector<Xyz>;

  std::vector<Tracer> own_tracers(const MdSolver& solver);
  Fractions locate(MdSolver& solver);

  comm::ParallelContext& context_;
  Buffer<int> strides_;  ///< The stride of `is_tracer`, by atom type.
  Buffer<int> counter_;
  Buffer<Tracer> listed_;
  std::vector<Index> share_ends_;  ///< Where each rank's share of the indices ends.
  std::vector<Index> indices_;     ///< The indices of this rank's tracers, in rising order.
  std::vector<int> types_;         ///< The types of this rank's tracers, from 0.
  std::vector<GroupBits> groups_;
  Index count_ = 0;                                  ///< The tracers of all ranks.
  Range rows_{};                                     ///< This rank's tracers among all.
  std::vector<std::shared_ptr<Fractions>> origins_;  ///< Shared with any checkpoint that is being written.
};

}  // namespace a2::md
