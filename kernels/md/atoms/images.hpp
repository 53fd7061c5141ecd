// Finds the images of a rank's atoms that are ghosts of some brick.
#pragma once

#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/atoms/ghosts.hpp"

namespace a2::md {

/// An atom goes straight to every brick within range, through any number of bricks and box lengths, so bricks may be
/// thinner than the cutoff and ghosts need only one exchange.
struct ImageFinder {
  Bricks bricks;
  Int3 own_brick;
  Xyz reach;      ///< The ghost range, as a difference of `Box::height` along each axis.
  Xyz clear_low;  ///< An atom between these heights is well out of range of the brick's faces.
  Xyz clear_high;

  /// `space` is the brick's.
  ImageFinder(const Bricks& grid, const Int3& brick, double ghost_range, const Box& space)
      : bricks(grid), own_brick(brick) {
    constexpr double with_rounding = 1.001;
    for (int axis = 0; axis < 3; ++axis) {
      reach[axis] = ghost_range * grid.box.obliquity(axis);
      const double low = grid.box.height(axis, space.low_corner());
      clear_low[axis] = low + with_rounding * reach[axis];
      clear_high[axis] = low + space.length(axis) - with_rounding * reach[axis];
    }
  }

  /// Most atoms are clear, which spares them the divisions of wrapping and of finding their bricks.
  A2_FORMULA bool is_clear(const Xyz& position) const {
    const auto along = [&](int axis) {
      const double height = bricks.box.height(axis, position);
      return height > clear_low[axis] && height < clear_high[axis];
    };
    return along(0) && along(1) && along(2);
  }

  /// Calls `visit(rank, image)` for each image of an atom. This rank's own ghosts come as those of one after the last.
  template <class Visit>
  A2_FORMULA void for_each_image(int atom, const Xyz& position, const Visit& visit) const {
    if (is_clear(position)) return;
    Int3 first{};
    Int3 last{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = bricks.layer_at(axis, bricks.box.height(axis, position) - reach[axis]);
      last[axis] = bricks.layer_at(axis, bricks.box.height(axis, position) + reach[axis]);
    }
    for (int z = first[2]; z <= last[2]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int x = first[0]; x <= last[0]; ++x) {
          if (x != own_brick[0] || y != own_brick[1] || z != own_brick[2]) visit_image(atom, {x, y, z}, visit);
        }
      }
    }
  }

  /// Visits the image of an atom that a brick needs. The brick's numbers run on through the box's images.
  template <class Visit>
  A2_FORMULA void visit_image(int atom, Int3 brick, const Visit& visit) const {
    Int3 shift{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const int count = bricks.counts[axis];
      const int periods = (brick[axis] - (brick[axis] < 0 ? count - 1 : 0)) / count;
      brick[axis] -= periods * count;
      shift[axis] = -periods;
    }
    const int rank = bricks.rank_of(brick);
    visit(rank == bricks.rank_of(own_brick) ? bricks.size() : rank, Image{atom, shift[0], shift[1], shift[2]});
  }
};

}  // namespace a2::md
