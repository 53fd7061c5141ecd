// The functor that reads probes: the fields' values at points, by trilinear interpolation.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// Linear interpolation along an axis: the index of the first of two neighbouring values, and the weight of each.
struct LinearWeights {
  int first;
  std::array<double, 2> weights;
};

/// One plane's share of a field's value at a point. Only the rank that owns the plane gives it any weight.
struct ProbeStencil {
  /// Where the point lies along x or y.
  struct Coordinate {
    double place;  ///< The distance in cells from the field's first value.
    bool is_periodic;
    int ghosts;  ///< How many ghost cells may be read at each end. With none, the field is level at the boundary.

    A2_FORMULA int index(int wanted, int cells) const {
      return is_periodic ? (wanted % cells + cells) % cells : std::max(-ghosts, std::min(wanted, cells - 1 + ghosts));
    }
  };

  Field<double> field;
  Coordinate x, y;
  int k;
  double weight;
};

/// A functor for each stencil, and for one more item, which notes the time after the readings.
struct ReadProbes {
  Slab<double> slab;
  const ProbeStencil* stencils;
  Index count;
  double* readings;

  A2_FORMULA void operator()(Index n) const {
    const double time = slab.controls->clock.time;
    const double drift = std::fmod(slab.physics.frame_velocity * time * slab.inv_dx, static_cast<double>(slab.nx));
    readings[n] = n == count ? time : read(stencils[n], drift);
  }

 private:
  A2_FORMULA static LinearWeights weights_at(double place) {
    const double first = std::floor(place);
    return {static_cast<int>(first), {1 - (place - first), place - first}};
  }

  A2_FORMULA double read(const ProbeStencil& stencil, double drift) const {
    if (stencil.weight == 0) return 0;
    const LinearWeights x = weights_at(stencil.x.place - drift);
    const LinearWeights y = weights_at(stencil.y.place);
    const auto along_row = [&](int j) {
      const auto at = [&](int i) {
        return stencil.field
            .values[stencil.field.strides.offset(stencil.x.index(i, slab.nx), stencil.y.index(j, slab.ny), stencil.k)];
      };
      return x.weights[0] * at(x.first) + x.weights[1] * at(x.first + 1);
    };
    return stencil.weight * (y.weights[0] * along_row(y.first) + y.weights[1] * along_row(y.first + 1));
  }
};

}  // namespace a2::flow
