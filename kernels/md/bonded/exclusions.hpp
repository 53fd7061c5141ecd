// Exclusions: the bit masks that keep an atom's bonded partners, and the atom itself, out of its pair interactions.
#pragma once

#include "kernels/md/bonded/topology_templates.hpp"
#include "kernels/md/neighbours/pair_list.hpp"

namespace a2::md {

/// Sets the exclusion masks of a CPU's new list, as a functor for each of its clusters. It moves the entries that
/// hold excluded atoms to the front, so that the pair kernels need no masks for the rest.
struct SetExclusionMasks {
  BondedView bonded;
  PairList list;
  Range listed;  ///< The packed indices that this list covers.

  A2_FORMULA void operator()(Index cluster) const {
    int* const entries = list.entries_of(cluster);
    const int count = list.counts[cluster].outer;
    if (count == 0) return;
    int masked = 0;
    for (Index atom = cluster * cluster_size; atom < (cluster + 1) * cluster_size; ++atom) {
      std::uint32_t* const mask = list.exclusion_masks + atom * list.words_per_atom;
      for (int word = 0; word < list.words_per_atom; ++word) mask[word] = 0;
      if (atom >= bonded.atoms().count) continue;
      const TopologyTemplate& own = bonded.template_of(atom);
      for (int slot = 0; slot < own.partners; ++slot) {
        const int partner = bonded.packed_index(atom, slot);
        if (!bonded.partners[own.first_partner + slot].is_excluded || !listed.contains(partner)) continue;
        int place = 0;
        while (place < count && entries[place] != partner / cluster_size) ++place;
        if (place == count) continue;  // The partner is too far away to matter while this list lasts.
        if (place >= masked) place = PairList::promote(entries, place, masked);
        const int bit = place * cluster_size + partner % cluster_size;
        mask[bit / 32] |= 1U << (bit % 32);
      }
    }
    list.counts[cluster].masked = masked;
  }
};

}  // namespace a2::md
