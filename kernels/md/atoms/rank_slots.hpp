// The places of items in an outbox that is ordered by rank, found in two passes: one counts, and one takes.
#pragma once

#include "kernels/device/atomic.hpp"

namespace a2::md {

struct RankSlots {
  Index* counts;         ///< Taking counts back down, so these are zero for their next use.
  const Index* offsets;  ///< The scan of the counts, which comes between the passes.

  A2_FORMULA void count(int rank) const { atomic_increment(counts + rank); }
  A2_FORMULA Index take(int rank) const { return offsets[rank] + atomic_add(counts + rank, Index{-1}) - 1; }
};

}  // namespace a2::md
