// Sums over time that live on the devices, as checkpoints see them. Each sum is whole on one rank and never in parts,
// so a run resumes them bit for bit, and under any other decomposition.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "kernels/device/buffer.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {

/// A view of this rank's box of some sums. Checkpoints hold it, but exports do not.
io::DistributedArray view_of_sums(Device& device, const std::string& name, const io::Shape& shape, const io::Box& box,
                                  double* sums);

/// Running sums with a row for each plane, of which every block measures a share. The ranks keep the rows in equal
/// runs, which without a cut in x are their own planes.
class SumsOverBlocks {
 public:
  /// Starts sums of this shape at zero. `shares` is where this rank will leave its shares on the device, with a row for
  /// each plane of its slab. Only those of the `sampled` planes are read. Collective.
  SumsOverBlocks(comm::ParallelContext& context, const Decomposition& decomposition, const io::Shape& shape,
                 std::span<double> shares, const std::vector<Range>& sampled);

  static void count_memory(MemoryTally& tally, const Decomposition& decomposition, const io::Shape& shape) {
    allocate(tally, decomposition, shape);
  }

  void clear() { device_->zero(table_.data(), table_.bytes()); }

  /// Queues the adding of all blocks' shares to the sums, in the order of the blocks. Collective.
  void add_shares();

  /// The rows that this rank keeps, which may be none.
  io::DistributedArray array(const std::string& name) const;

 private:
  static Buffer<double> allocate(Allocator& allocator, const Decomposition& decomposition, const io::Shape& shape);

  Device* device_;
  io::Shape shape_;
  Range kept_;
  Index blocks_;
  Buffer<double> table_;  ///< The kept rows of the sums, and then those of each block's latest shares.
  comm::Exchange exchange_;
};

}  // namespace a2::flow
