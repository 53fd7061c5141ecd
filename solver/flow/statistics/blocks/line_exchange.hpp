// Brings whole lines along x together from the blocks of a grid that is cut in x, for their spectra.
#pragma once

#include <map>

#include "kernels/device/buffer.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {

/// A transpose of one plane at a time, among the ranks that hold it: one in each block. Each of those ends with whole
/// lines, for an equal share of the rows. No other plane or rank takes part.
class LineExchange {
 public:
  /// Prepares to transpose these planes. Collective.
  LineExchange(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
               const std::vector<Index>& planes);

  static void count_memory(MemoryTally& tally, const Grid& grid, const Decomposition& decomposition,
                           const Subdomain& part) {
    const Buffers buffers(tally, grid, decomposition, part);
  }

  /// The rows whose lines a block receives, which may be none. No block has more than the first.
  static Range rows_of(const Grid& grid, const Decomposition& decomposition, Index block) {
    return even_share(grid.y.cells(), std::ssize(decomposition.blocks()), block);
  }

  /// Where the rank leaves its columns of a plane, as [row][layer][column].
  double* outbox() const { return buffers_.outbox.data(); }

  /// Queues the transpose of a plane. If this rank holds it, its whole lines arrive in `lines`. Collective.
  void run(Index plane, double* lines);

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const Grid& grid, const Decomposition& decomposition, const Subdomain& part);

    Buffer<double> outbox;
    Buffer<double> inbox;  ///< [block][row][layer][column]
  };

  /// The rank of each block that holds a plane.
  std::vector<int> holders_of(Index plane) const;
  comm::Messages messages_among(const std::vector<int>& holders) const;

  comm::ParallelContext& context_;
  const Grid& grid_;
  const Decomposition& decomposition_;
  Subdomain part_;
  Index lines_;  ///< The lines that this rank receives, in all layers.
  Buffers buffers_;
  std::map<std::vector<int>, comm::Exchange> exchanges_;  ///< One for all the planes that have the same holders.
};

}  // namespace a2::flow
