// Spatial domain decomposition (Plimpton, 1995): the box is cut into bricks, and each rank owns the atoms in one.
#pragma once

#include "kernels/md/atoms/box.hpp"
#include "kernels/md/atoms/intervals.hpp"

namespace a2::md {

/// A grid of bricks, with x fastest in the order of ranks.
struct Bricks {
  Box box;
  Int3 counts;

  /// The fractional coordinates of the bricks' faces along each axis; null for equal bricks. They span one box
  /// length, from 0 or, along a periodic axis, from a gap between the atoms, which keeps a droplet in one piece.
  std::array<const double*, 3> cuts{};

  A2_FORMULA bool are_equal() const { return cuts[0] == nullptr; }
  A2_FORMULA int size() const { return counts[0] * counts[1] * counts[2]; }
  A2_FORMULA int rank_of(const Int3& brick) const { return (brick[2] * counts[1] + brick[1]) * counts[0] + brick[0]; }
  Int3 brick_of(int rank) const {
    return {rank % counts[0], rank / counts[0] % counts[1], rank / counts[0] / counts[1]};
  }

  /// The image of the box that the bricks fill, and that atoms are wrapped into.
  A2_FORMULA Box frame() const {
    if (are_equal()) return box;
    const Xyz low = box.position_at({cuts[0][0], cuts[1][0], cuts[2][0]});
    return {low, box.lengths(), box.periodic(), box.tilt()};
  }

  /// The mean `Box::length` of a brick.
  A2_FORMULA double length(int axis) const { return box.length(axis) / counts[axis]; }
  /// The mean `Box::width` of a brick.
  double width(int axis) const { return box.width(axis) / counts[axis]; }

  /// The low face of a layer of bricks, on a scale on which the box is `length` long.
  double face(int axis, int layer, double length) const {
    return are_equal() ? layer * (length / counts[axis]) : cuts[axis][layer] * length;
  }

  /// The space that one brick takes up.
  Box space_of(const Int3& brick) const {
    Xyz heights{};
    Xyz lengths{};
    for (int axis = 0; axis < 3; ++axis) {
      heights[axis] = face(axis, brick[axis], box.length(axis));
      lengths[axis] = are_equal() ? length(axis) : face(axis, brick[axis] + 1, box.length(axis)) - heights[axis];
    }
    return box.part(heights, lengths);
  }

  /// The longest side of a brick's bounding region.
  double longest_side(const Int3& brick) const { return std::ranges::max(space_of(brick).bounding_region().size); }

  /// The layer of bricks at a `Box::height`. Along a periodic axis, the numbers run on through the box's images.
  A2_FORMULA int layer_at(int axis, double height) const {
    if (are_equal()) {
      const int layer = floor_to_int(height / length(axis));
      return box.is_periodic(axis) ? layer : clamp_to(layer, counts[axis]);
    }
    const double fraction = height / box.length(axis);
    const int periods = box.is_periodic(axis) ? floor_to_int(fraction - cuts[axis][0]) : 0;
    return periods * counts[axis] + interval_of(fraction - periods, cuts[axis], counts[axis]);
  }

  /// The rank whose brick holds a position in the `frame`.
  A2_FORMULA int owner_of(const Xyz& position) const {
    Int3 brick{};
    for (int axis = 0; axis < 3; ++axis)
      brick[axis] = clamp_to(layer_at(axis, box.height(axis, position)), counts[axis]);
    return rank_of(brick);
  }
};

}  // namespace a2::md
