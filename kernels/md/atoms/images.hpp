// Finds the images of a rank's atoms that are ghosts of some brick.
#pragma once

#include "kernels/device/atomic.hpp"
#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/atoms/ghosts.hpp"

namespace a2::md {

/// Lists the images of each atom that are ghosts somewhere. An atom goes straight to every brick within range, through
/// any number of bricks and box lengths, so bricks may be thinner than the cutoff and ghosts need only one exchange.
/// It runs twice: once to count each rank's images, and once, with the counts turned into offsets, to list them.
struct FindImages {
  Atoms atoms;
  Bricks bricks;
  Int3 own_brick;
  double range;
  int* counters;  ///< The images for each rank, with this rank's count after all the others.
  Image* images;  ///< The list, which is null while counting.

  A2_FORMULA void operator()(Index n) const {
    Int3 first{};
    Int3 last{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = bricks.layer_at(axis, bricks.box.height(axis, atoms.position(n), -range));
      last[axis] = bricks.layer_at(axis, bricks.box.height(axis, atoms.position(n), range));
    }
    for (int z = first[2]; z <= last[2]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int x = first[0]; x <= last[0]; ++x) {
          if (x != own_brick[0] || y != own_brick[1] || z != own_brick[2]) add_image(static_cast<int>(n), {x, y, z});
        }
      }
    }
  }

  /// Lists the image of an atom that a brick needs. The brick's numbers run on through the box's images.
  A2_FORMULA void add_image(int atom, Int3 brick) const {
    Image image{atom, {}};
    for (int axis = 0; axis < 3; ++axis) {
      const int count = bricks.counts[axis];
      const int periods = (brick[axis] - (brick[axis] < 0 ? count - 1 : 0)) / count;
      brick[axis] -= periods * count;
      image.periods[axis] = static_cast<std::int16_t>(-periods);
    }
    const int rank = bricks.rank_of(brick);
    const int slot = atomic_increment(counters + (rank == bricks.rank_of(own_brick) ? bricks.size() : rank));
    if (images != nullptr) images[slot] = image;
  }
};

}  // namespace a2::md
