// A GPU's Verlet neighbour list: for each cluster of this rank's atoms, the single atoms that are in range of any of
// them. That tests some 40% fewer pairs than a list of clusters would, and one load still serves four. It has each
// pair from both sides, so no two threads add to one force and sums repeat bit for bit.
#pragma once

#include "kernels/md/neighbours/pair_list.hpp"

namespace a2::md {

/// A packed index, under a bit for each atom of the cluster that excludes that atom.
using AtomEntry = std::uint32_t;
inline constexpr int bits_of_packed_index = 32 - cluster_size;

A2_FORMULA std::uint32_t packed_index_in(AtomEntry entry) { return entry & ((1U << bits_of_packed_index) - 1); }
A2_FORMULA bool is_excluded_by(AtomEntry entry, int i) { return (entry >> (bits_of_packed_index + i) & 1) != 0; }

/// A cluster's entries begin with its masked and core `Layers`. Then comes room for its shell, which is the rest of the
/// outer layer, and then the shell itself. Pruning copies the near part of the shell into that room, so it moves
/// nothing and its result does not depend on earlier prunings.
struct AtomList {
  Index* offsets;
  AtomEntry* entries;
  Layers* counts;
  int lanes;  ///< The lanes of a warp that share out a cluster's entries: a power of two, from `cluster_size`.

  /// The lanes for atoms with this many neighbours. Each lane should have a dozen entries, to pay for its sums.
  static int lanes_for(double neighbours) {
    int lanes = cluster_size;
    while (lanes < 32 && neighbours > 9.0 * lanes) lanes *= 2;
    return lanes;
  }

  A2_FORMULA static int room_for(const Layers& counts) { return 2 * counts.outer - counts.core; }
  A2_FORMULA AtomEntry* entries_of(Index cluster) const { return entries + offsets[cluster]; }

  /// Calls `visit(packed index, Listing)` for each atom in the inner layer of an atom's cluster, one at a time.
  template <class Visit>
  A2_FORMULA void for_each_neighbour(Index atom, const Visit& visit) const {
    const AtomEntry* const listed = entries_of(atom / cluster_size);
    const int count = counts[atom / cluster_size].inner;
    for (int n = 0; n < count; ++n) {
      visit(packed_index_in(listed[n]),
            Listing{is_excluded_by(listed[n], static_cast<int>(atom % cluster_size)), false});
    }
  }
};

}  // namespace a2::md
