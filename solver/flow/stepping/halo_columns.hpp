// The part of a halo exchange that crosses cuts in x. A column is not contiguous, so it travels packed.
#pragma once

#include "kernels/flow/backend.hpp"
#include "kernels/flow/boundaries/cuts.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {

/// Some planes of a column, that one rank sends to another or receives from it. They count from that rank's plane 0.
struct ColumnPiece {
  int peer;
  int side;  ///< The rank's own face that it crosses.
  Range planes;
};

/// A rank's part in the exchange of halo columns, in an order that both ends agree on. A column's ends lie in the halo
/// planes, so they come from the slabs above and below the one opposite.
struct ColumnPieces {
  ColumnPieces(const Grid& grid, const Decomposition& decomposition, int rank);

  std::vector<ColumnPiece> sends, receives;
};

/// Fills fields' ghost columns at a slab's cuts, with their edges. Collective.
template <class Real>
class HaloColumns {
 public:
  HaloColumns(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
              const Slab<Real>& slab, const std::vector<Field<Real>>& fields);

  static void count_memory(MemoryTally& tally, const SlabCells& slab, Index fields) {
    const Buffers buffers(tally, slab, fields);
  }

  /// Sends the slab's first and last columns, which must be final, with their ghost cells in y and z. The fields lie
  /// `displacement` from where they were given.
  void start(Index displacement);

  /// Fills the ghost columns. The halo planes must have arrived, since those bring stale ones.
  void finish(Index displacement);

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const SlabCells& slab, Index field_count)
        : rows(slab.y_is_bounded ? Range{-1, slab.ny + 1} : Range{0, slab.ny}),
          per_plane(field_count * rows.size()),
          fields(allocator, "the halo columns", field_count),
          sent(allocator, "the halo columns", 2 * per_plane * (slab.nz + 2)),
          received(allocator, "the halo columns", sent.size(), Placement::exchanged) {}

    Range rows;
    Index per_plane;
    Buffer<Real*> fields;
    Buffer<Real> sent, received;  ///< The messages of a `PackedColumn` for each side.
  };

  std::vector<comm::Message> messages_in(const Buffer<Real>& buffer, const std::vector<ColumnPiece>& pieces) const;

  /// Queues `Functor` on these planes of the column at each cut. `outwards` is 0 for the own column, or 1 for the
  /// ghost.
  template <class Functor>
  void copy_columns(const Buffer<Real>& buffer, Range planes, int outwards, Index displacement) const;

  Device& device_;
  const Slab<Real>& slab_;
  Strides strides_;
  Range sent_planes_;
  Buffers buffers_;
  comm::Exchange exchange_;
};

}  // namespace a2::flow
