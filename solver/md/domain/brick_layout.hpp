// Where the box is cut into bricks. Each cut is a plane through the whole box, placed so that the layers of bricks
// along its axis have equal loads. Nothing here depends on a clock, so runs repeat.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/atoms/load_sample.hpp"

namespace a2::md {

/// The numbers of bricks along each axis that leave the least surface between them.
Int3 choose_bricks(int ranks, const Xyz& lengths);

/// The owner of the cuts that `Bricks` point to. It is in fractions of the box, and so follows a barostat.
struct BrickLayout {
  Int3 counts{1, 1, 1};
  // NOLINTNEXTLINE(readability-redundant-member-init): with {}, GCC lets an initialiser list leave it out.
  std::vector<double> cuts{};  ///< The `Bricks::cuts` along x, then y, then z. Empty for equal bricks.

  friend bool operator==(const BrickLayout&, const BrickLayout&) = default;

  int size() const { return counts[0] * counts[1] * counts[2]; }
  Bricks in(const Box& box) const { return in(box, cuts.data()); }

  /// The bricks for a device that has a copy of the cuts.
  Bricks in(const Box& box, const double* copy_of_cuts) const;

  /// Whether there are bricks, and any cuts rise through one box length along each axis.
  bool is_valid() const;
};

/// The largest of the ranks' loads over their mean.
double imbalance_of(std::span<const Index> loads);

/// The imbalance that is left alone. With few atoms on each rank, an even system has more than a tenth by chance.
double tolerated_imbalance(double atoms, int ranks);

struct BalancingProblem {
  Box box;
  double ghost_range;
  double tolerance;                     ///< Equal bricks of least surface are chosen if their imbalance is within this.
  std::span<const LoadSample> samples;  ///< This rank's samples.
  std::function<std::vector<Index>(std::vector<Index>)> sum_over_ranks;
};

/// Tries every grid with as many bricks as the `present` one, and returns the best, unless that gains too little.
BrickLayout balance_bricks(const BrickLayout& present, const BalancingProblem& problem);

}  // namespace a2::md
