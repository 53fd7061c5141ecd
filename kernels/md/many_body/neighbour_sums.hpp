// Takes what the sites of a many-body potential have left with their neighbours to the atoms that those are, or are
// ghosts of. The three functors run in this order, with an exchange before the second, and leave the sums at zero.
#pragma once

#include "kernels/device/exact_sum.hpp"
#include "kernels/md/atoms/ghosts.hpp"

namespace a2::md {

/// Passes each ghost's sums on to its atom, or to the outbox for that atom's rank: a functor in the ghosts' sorted
/// order.
template <class Result>
struct ReturnGhostSums {
  static constexpr int width = std::tuple_size_v<Result>;

  ExactSum* sums;
  Index first_ghost;
  Ghosts ghosts;
  const int* order;
  Result* outbox;

  A2_FORMULA void operator()(Index n) const {
    const int ghost = order[n];
    for (int column = 0; column < width; ++column) {
      const double value = sums[(first_ghost + n) * width + column].take();
      if (ghost < ghosts.received) {
        outbox[ghost][column] = value;
      } else if (value != 0) {
        sums[Index{ghosts.image(ghost).atom} * width + column].add(value);
      }
    }
  }
};

/// Adds what other ranks have returned: a functor for each image that this rank sends.
template <class Result>
struct AddReturnedSums {
  static constexpr int width = std::tuple_size_v<Result>;

  ExactSum* sums;
  const Image* images;
  const Result* inbox;

  A2_FORMULA void operator()(Index n) const {
    for (int column = 0; column < width; ++column) {
      if (const double value = inbox[n][column]; value != 0) sums[Index{images[n].atom} * width + column].add(value);
    }
  }
};

/// Completes each atom's result.
template <class Result>
struct TakeNeighbourSums {
  static constexpr int width = std::tuple_size_v<Result>;

  ExactSum* sums;
  Result* results;

  A2_FORMULA void operator()(Index n) const {
    for (int column = 0; column < width; ++column) results[n][column] += sums[n * width + column].take();
  }
};

}  // namespace a2::md
