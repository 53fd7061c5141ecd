// The samples of a rank's atoms from which the bricks are balanced.
#pragma once

#include "kernels/md/atoms/scatter.hpp"
#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

struct LoadSample {
  Xyz position;  ///< The point that decides the atom's owner. It need not be wrapped.
  Index load;    ///< The load of all the atoms that it stands for.
};

/// A stratified sample: one item from each run of `stride`. Its place in the run varies, or it would follow a lattice.
struct Sampling {
  Index items;
  Index stride;

  /// Samples enough to give a rank's load within 2%, wherever the cuts fall.
  static Sampling of(Index items) {
    constexpr Index most_samples = 4096;
    return {items, std::max<Index>(1, ceil_div(items, most_samples))};
  }

  Index size() const { return ceil_div(items, stride); }
  A2_FORMULA Index item(Index sample) const { return sample * stride + scatter(sample, weight(sample)); }

  /// The items that a sample stands for.
  A2_FORMULA Index weight(Index sample) const {
    return (sample + 1) * stride < items ? stride : items - sample * stride;
  }
};

}  // namespace a2::md
