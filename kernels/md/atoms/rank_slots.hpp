// The places of items in an outbox that is ordered by rank, found in two passes: one counts, and one takes.
#pragma once

#include "kernels/device/shared_counters.hpp"

namespace a2::md {

struct RankSlots {
  Index* counts;         ///< Taking counts back down, so these are zero for their next use.
  const Index* offsets;  ///< The scan of the counts, which comes between the passes.

  A2_FORMULA void count(int rank, int items = 1) const { add_to_shared_counter(counts, rank, items); }

  /// The first of so many places in a row.
  A2_FORMULA Index take(int rank, int items = 1) const {
    return offsets[rank] + add_to_shared_counter(counts, rank, -items) - items;
  }
};

}  // namespace a2::md
