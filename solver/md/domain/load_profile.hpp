// The load of all ranks in thin layers along each axis, from which the cuts between bricks are chosen.
#pragma once

#include "solver/md/domain/brick_layout.hpp"

namespace a2::md {

/// Cuts fall on the faces between the layers. Along a periodic axis, their numbers run on through the box's images.
class LoadProfile {
 public:
  explicit LoadProfile(const BalancingProblem& problem);

  /// The cuts that give the layers of a grid of bricks equal loads, along each axis.
  BrickLayout balanced(const Int3& counts) const;

  /// Whether the bricks begin well within any wide gap between the atoms, so that wrapping does not split those.
  bool keeps_atoms_whole(const Bricks& bricks) const;

  /// The share of the load that is within `range` of a cut or a periodic boundary, counted once for each.
  double share_near_cuts(const Bricks& bricks, double range) const;

 private:
  static constexpr int layers = 1 << 14;

  Index below(int axis, int face) const;
  Index total() const { return below_[0].back(); }
  int nearest_face(int axis, int first, double load) const;
  Range wide_gap(int axis) const;
  bool suits_boundary(int axis, int face) const;

  Box box_;
  std::array<std::vector<Index>, 3> below_;  ///< The load below each face of the box's layers.
  std::array<Range, 3> gaps_;                ///< The empty layers that make up half of a periodic axis or more, if any.
};

}  // namespace a2::md
