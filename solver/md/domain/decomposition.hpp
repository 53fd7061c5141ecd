// What a run has chosen from where its atoms are. A checkpoint holds it, so that a resumed run chooses the same.
#pragma once

#include "solver/md/domain/brick_layout.hpp"

namespace a2::md {

/// What a run has learnt of its balance. With the bricks' layout, it decides all that the balancer does next.
struct Balance {
  double imbalance = 0;         ///< The busiest rank's pairs over the mean, at the last count; 0 before the first.
  double attained = 0;          ///< The least imbalance since a better layout was last sought; 0 if none ever was.
  bool has_come_apart = false;  ///< Whether the atoms have stopped being compact since the pairs were counted.

  bool is_known() const { return imbalance > 0; }
};

struct Decomposition {
  BrickLayout layout;
  Balance balance;
  bool is_compact;  ///< Whether the atoms lie close enough together for mixed precision.
};

}  // namespace a2::md
