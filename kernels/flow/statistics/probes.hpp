// The functor that reads probes: the fields' values at points, by trilinear interpolation.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// Linear interpolation along an axis: the index of the first of two neighbouring values, and the weight of each.
struct LinearWeights {
  int first;
  std::array<double, 2> weights;
};

/// Probes number the fields in the order of their columns: u, v, w, the pressure, and then the scalars.
inline constexpr int probed_pressure = 3;

/// One plane's share of a field's value at a point. A value counts only on the rank that owns its cell, or for a ghost
/// cell the one beside it, so the ranks' readings add up to the whole.
struct ProbeStencil {
  /// Where the point lies along x or y of the whole grid.
  struct Coordinate {
    double place;  ///< The distance in cells from the field's first value.
    int cells;
    bool is_periodic;
    int ghosts;  ///< How many ghost cells may be read at each end. With none, the field is level at the boundary.

    A2_FORMULA int index(int wanted) const {
      return is_periodic ? (wanted % cells + cells) % cells : std::max(-ghosts, std::min(wanted, cells - 1 + ghosts));
    }
  };

  int field;
  Coordinate x, y;
  int k;
  double weight;
};

/// A functor for each stencil, and for one more item, which notes the time after the readings.
template <class Real>
struct ReadProbes {
  Slab<Real> slab;
  int first_column;  ///< The slab's place along x in the whole grid.
  double inv_dx;     ///< That of the slab, but not rounded, since the drift grows without bound.
  const ProbeStencil* stencils;
  Index count;
  double* readings;

  A2_FORMULA void operator()(Index n) const {
    const double time = slab.controls->clock.time;
    readings[n] = n == count ? time : read(stencils[n], slab.physics.frame_velocity * time * inv_dx);
  }

 private:
  A2_FORMULA static LinearWeights weights_at(double place) {
    const double first = std::floor(place);
    return {static_cast<int>(first), {1 - (place - first), place - first}};
  }

  A2_FORMULA Field<Real> field_of(int field) const {
    if (field == probed_pressure) return slab.pressure;
    return field < probed_pressure ? slab.velocity[field] : slab.scalars[field - probed_pressure - 1].now;
  }

  A2_FORMULA double own_value(const ProbeStencil& stencil, int i, int j) const {
    const int column = stencil.x.index(i);
    const int nearest_cell = std::max(0, std::min(column, stencil.x.cells - 1));
    if (nearest_cell < first_column || nearest_cell >= first_column + slab.nx) return 0;
    return field_of(stencil.field).at(column - first_column, stencil.y.index(j), stencil.k);
  }

  A2_FORMULA double read(const ProbeStencil& stencil, double drift) const {
    if (stencil.weight == 0) return 0;
    const LinearWeights x = weights_at(stencil.x.place - std::fmod(drift, static_cast<double>(stencil.x.cells)));
    const LinearWeights y = weights_at(stencil.y.place);
    const auto along_row = [&](int j) {
      return x.weights[0] * own_value(stencil, x.first, j) + x.weights[1] * own_value(stencil, x.first + 1, j);
    };
    return stencil.weight * (y.weights[0] * along_row(y.first) + y.weights[1] * along_row(y.first + 1));
  }
};

}  // namespace a2::flow
