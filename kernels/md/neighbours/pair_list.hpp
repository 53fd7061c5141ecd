// A CPU's Verlet neighbour list, by clusters (Pall and Hess, 2013): for each cluster of this rank's atoms, the clusters
// that it may interact with. Pairs with ghosts are found from both sides, and the others need only a half list.
#pragma once

#include <cstdint>

#include "kernels/device/portable.hpp"
#include "kernels/md/atoms/clusters.hpp"

namespace a2::md {

/// A cluster's entries come in layers, the nearest first. Each count takes in those before it.
struct alignas(16) Layers {
  int masked;  ///< The entries under the exclusion masks: each holds an atom that one of the cluster excludes.
  int core;    ///< The entries so near when the list was built that pruning need not look at them again.
  int inner;   ///< The entries that matter until the next pruning.
  int outer;   ///< The entries that can matter while the list lasts.
};

/// The exclusions of one cluster's atoms, which include each atom's pair with itself.
struct ExclusionMask {
  const std::uint32_t* words;
  unsigned per_atom;

  /// Atom i's bits from that of its n-th listed neighbour, which is the lowest, up to a multiple of 32.
  A2_FORMULA std::uint32_t from(unsigned i, unsigned n) const { return words[i * per_atom + n / 32] >> (n % 32); }
};

/// How a list holds the pair of an atom and one of its neighbours.
struct Listing {
  bool is_excluded;
  bool is_listed_once;  ///< Whether the neighbour's own list lacks the pair, as in a half list.
};

struct PairList {
  Index* offsets;
  int* entries;
  Layers* counts;
  std::uint32_t* exclusion_masks;  ///< For each atom, a bit for each atom of the masked entries, set if it is excluded.
  int words_per_atom;
  bool is_half;  ///< Each cluster lists only itself, which comes first, and those after it.

  A2_FORMULA int* entries_of(Index cluster) const { return entries + offsets[cluster]; }

  /// The words in an atom's mask. At worst each other atom that it excludes is in a cluster of its own.
  static int words_for(int most_excluded) {
    return static_cast<int>(ceil_div((1 + Index{cluster_size} * (most_excluded - 1)) * cluster_size, 32));
  }

  A2_FORMULA ExclusionMask exclusion_mask_of(Index cluster) const {
    return {exclusion_masks + cluster * cluster_size * words_per_atom, static_cast<unsigned>(words_per_atom)};
  }

  /// Calls `visit(packed index, Listing)` for each atom in the inner layer of an atom's cluster, one at a time.
  template <class Visit>
  A2_FORMULA void for_each_neighbour(Index atom, const Visit& visit) const {
    const Index cluster = atom / cluster_size;
    const Layers layers = counts[cluster];
    const int* const listed = entries_of(cluster);
    for (int entry = 0; entry < layers.inner; ++entry) {
      const std::uint32_t excluded =
          entry < layers.masked ? exclusion_mask_of(cluster).from(atom % cluster_size, entry * cluster_size) : 0;
      for (int i = 0; i < cluster_size; ++i) {
        visit(Index{listed[entry]} * cluster_size + i,
              Listing{(excluded >> i & 1) != 0, is_half && listed[entry] != cluster});
      }
    }
  }

  /// Takes the entry at `place` into a layer that ends before it. Returns its new place.
  A2_FORMULA static int promote(int* own_entries, int place, int& layer) {
    if (place != layer) {
      const int entry = own_entries[place];
      own_entries[place] = own_entries[layer];
      own_entries[layer] = entry;
    }
    return layer++;
  }
};

/// A CPU fills a layer's last vector with whatever entries follow, which can do no harm. After the outer layer, those
/// are this many of the empty cluster.
inline constexpr int spare_entries = 3;

}  // namespace a2::md
