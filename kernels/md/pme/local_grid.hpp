// PME's charge spreading and force interpolation. Both work on a rank's local grid: the points of the PME grid that its
// atoms can reach, continued through the box's periodic images. It holds their charge, and later the potential.
#pragma once

#include <limits>

#include "base/build.hpp"
#include "kernels/device/combine.hpp"
#include "kernels/device/device.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "kernels/md/pme/b_splines.hpp"

namespace a2::md {

/// The integer in which a GPU sums charge, so that the order of its threads does not matter.
template <class Real>
using FixedPoint = std::conditional_t<std::is_same_v<Real, float>, int, long long>;

/// The largest sum that is trusted: half the range. Charge is smooth, so a sum that overflows has neighbours above
/// this.
template <class Real>
inline constexpr double most_fixed_point_units = static_cast<double>(std::numeric_limits<FixedPoint<Real>>::max() >> 1);

/// A GPU's local grid while it holds charge. The potential later takes its place, so one exchanged array serves both.
template <class Real>
A2_FORMULA FixedPoint<Real>* as_fixed_point(Real* values) {
  static_assert(sizeof(FixedPoint<Real>) == sizeof(Real));
  return reinterpret_cast<FixedPoint<Real>*>(values);
}

/// Where an atom is along one axis of a local grid.
template <class Real>
struct PlaceInLocalGrid {
  int cell;     ///< The atom's cell, and the first point that it reaches: a shift of the whole grid changes nothing.
  Real offset;  ///< The distance from the cell's middle, in cells. NaN outside the local grid.
};

/// A local grid's extent along one axis.
struct LocalGridAxis {
  double points;  ///< The points of the PME grid within the box: all of them, unless it goes on beyond walls.
  int first;      ///< The local grid's first point, in the PME grid.
  int cells;      ///< The cells in which an atom may be.

  A2_FORMULA double cells_per_length(const Box& box, int axis) const { return points / box.length(axis); }

  template <class Real>
  A2_FORMULA PlaceInLocalGrid<Real> place(const Box& box, int axis, const Xyz& position) const {
    const double along = box.height(axis, position) * cells_per_length(box, axis) - first;
    const double above_zero = along > 0 ? along : 0;
    const double inside = above_zero < cells - 0.5 ? above_zero : cells - 0.5;
    const auto cell = static_cast<int>(inside);
    const auto offset = static_cast<Real>(along - cell - 0.5);
    return {cell, std::fabs(offset) <= Real{0.5} ? offset : std::numeric_limits<Real>::quiet_NaN()};
  }
};

/// A rank's local grid and atoms, as the kernels see them.
template <class Real>
struct LocalGrid {
  Atoms atoms;
  const MdControls* controls;
  std::array<LocalGridAxis, 3> axes;
  int order;
  const Real* polynomials;  ///< The table of `spline_polynomials`.
  Real* values;             ///< The charge or potential, as [z][y][x], with `spline_lanes` to spare at the end.
  int row_pitch;
  int plane_pitch;
  Real units_per_charge;  ///< The scale of a GPU's `FixedPoint`.

  A2_FORMULA Index index_of(int x, int y, int z) const { return x + Index{y} * row_pitch + Index{z} * plane_pitch; }
};

// Each processor's side of the two functions below, in cpu/cpu_pme_grid.cpp and cuda/cuda_pme_grid.cu.
template <class Real>
void spread_charges_on_cpu(const LocalGrid<Real>& grid);
template <class Real>
void spread_charges_on_gpu(Device& device, const LocalGrid<Real>& grid);
template <class Real>
void interpolate_forces_on_cpu(const LocalGrid<Real>& grid);
template <class Real>
void interpolate_forces_on_gpu(Device& device, const LocalGrid<Real>& grid);

/// Adds the atoms' charges to the local grid; on a GPU, as `FixedPoint`.
template <class Real>
void spread_charges(Device& device, const LocalGrid<Real>& grid) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return spread_charges_on_gpu(device, grid);
  }
  spread_charges_on_cpu(grid);
}

/// Adds to each atom the force of the local grid's potential, by analytic differentiation of the B-splines.
template <class Real>
void interpolate_forces(Device& device, const LocalGrid<Real>& grid) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return interpolate_forces_on_gpu(device, grid);
  }
  interpolate_forces_on_cpu(grid);
}

/// Adds half of each atom's charge times the local grid's potential to one or two entries of its tally.
template <class Real>
struct TallyPotential {
  LocalGrid<Real> grid;
  Tally* tallies;
  Tally entries;  ///< 1 for each entry that gets it, and 0 for the rest.

  A2_FORMULA void operator()(Index n) const {
    constexpr int highest_order = spline_orders.back();
    const int lanes = spline_lanes(grid.order);
    Int3 corner{};
    std::array<std::array<double, highest_order>, 3> weights{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto [cell, offset] =
          grid.axes[axis].template place<Real>(grid.controls->extended.box, axis, grid.atoms.position(n));
      corner[axis] = cell;
      for (int point = 0; point < grid.order; ++point) {
        for (int power = grid.order - 1; power >= 0; --power)
          weights[axis][point] = weights[axis][point] * offset + grid.polynomials[power * lanes + point];
      }
    }
    double potential = 0;
    for (int k = 0; k < grid.order; ++k) {
      for (int j = 0; j < grid.order; ++j) {
        const Real* const row = grid.values + grid.index_of(corner[0], corner[1] + j, corner[2] + k);
        for (int i = 0; i < grid.order; ++i) potential += weights[2][k] * weights[1][j] * weights[0][i] * row[i];
      }
    }
    add_weighted(tallies[n], grid.atoms.charge(n) * potential / 2, entries);
  }
};

/// Finds the largest magnitude of a charge, as a functor for each atom.
struct LargestCharge {
  static constexpr Combine how = Combine::maximum;
  Atoms atoms;

  A2_FORMULA double operator()(Index n) const { return std::fabs(atoms.charge(n)); }
};

}  // namespace a2::md
