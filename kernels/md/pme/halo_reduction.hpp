// PME's halo reduction, which sums the local grids' charge into the slabs, and the halo fill, which returns the
// potential. Local grids overlap each other, and themselves where they span the box, so a point of a slab has several
// copies. They are summed in a fixed order, so that a run repeats bit for bit.
#pragma once

#include <span>

#include "kernels/device/for_each.hpp"
#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/pme/local_grid.hpp"

namespace a2::md {

/// Points along one axis that are consecutive both in a slab and in a local grid.
struct CopySegment {
  int first;  ///< The first point's coordinate in the slab.
  int count;
  Index offset;  ///< What this axis adds to the index of the first point's copy.

  A2_FORMULA bool contains(int point) const { return first <= point && point < first + count; }
};

/// What one axis adds to the indices of each point's copies: a GPU's form of its `CopySegment`s, which needs no search.
struct CopyTable {
  static constexpr Index none = -1;

  const Index* offsets;  ///< A row for each point, which `none` fills up.
  int per_point;

  template <class Visit>
  A2_FORMULA void for_each(int point, const Visit& visit) const {
    const Index* const row = offsets + Index{point} * per_point;
    for (int n = 0; n < per_point && row[n] != none; ++n) visit(row[n]);
  }
};

/// A rank's slab, and the parts of all local grids that lie in it.
template <class Real>
struct SlabAndCopies {
  Int3 size;  ///< The slab's points along each axis.
  Real* slab;
  Real* copies;
  std::array<std::span<const CopySegment>, 3> segments;  ///< Where the copies are, by axis.
  int row_pitch;                                         ///< The distance between two rows of a copy.
  int plane_pitch;
  std::array<CopyTable, 3> tables;

  A2_FORMULA Real* row(int y, int z) const { return slab + (Index{z} * size[1] + y) * size[0]; }

  /// Calls `visit(index)` for each copy of a point.
  template <class Visit>
  A2_FORMULA void for_each_copy(int x, int y, int z, const Visit& visit) const {
    tables[2].for_each(z, [&](Index plane) {
      tables[1].for_each(y,
                         [&](Index row) { tables[0].for_each(x, [&](Index point) { visit(plane + row + point); }); });
    });
  }

  /// Calls `visit(segment along x, index of its first point's copy)` for each copy of each part of a row of the slab.
  template <class Visit>
  A2_FORMULA void for_each_copy(int y, int z, const Visit& visit) const {
    for (const CopySegment planes : segments[2]) {
      if (!planes.contains(z)) continue;
      const Index plane = planes.offset + Index{z - planes.first} * plane_pitch;
      for (const CopySegment rows : segments[1]) {
        if (!rows.contains(y)) continue;
        for (const CopySegment points : segments[0])
          visit(points, plane + rows.offset + Index{y - rows.first} * row_pitch + points.offset);
      }
    }
  }
};

/// A GPU's halo reduction, as a functor for each point of the slab. A sum that may have overflowed becomes NaN.
template <class Real>
struct ReduceHalos {
  SlabAndCopies<Real> grids;
  double charge_per_unit;

  A2_FORMULA void operator()(int x, int y, int z) const {
    const FixedPoint<Real>* const copies = as_fixed_point(grids.copies);
    double units = 0;
    grids.for_each_copy(x, y, z, [&](Index copy) { units += static_cast<double>(copies[copy]); });
    const bool is_in_range = std::fabs(units) < most_fixed_point_units<Real>;
    grids.row(y, z)[x] =
        is_in_range ? static_cast<Real>(units * charge_per_unit) : std::numeric_limits<Real>::quiet_NaN();
  }
};

/// A GPU's halo fill, as a functor for each point of the slab.
template <class Real>
struct FillHalos {
  SlabAndCopies<Real> grids;

  A2_FORMULA void operator()(int x, int y, int z) const {
    const Real potential = grids.row(y, z)[x];
    grids.for_each_copy(x, y, z, [&](Index copy) { grids.copies[copy] = potential; });
  }
};

/// Sets each point of the slab to the sum of its copies, which a GPU holds in fixed point. A CPU takes a row at a time.
template <class Real>
void reduce_halos(Device& device, const SlabAndCopies<Real>& grids, Real units_per_charge) {
  if (device.is_gpu()) return for_each_in(device, grids.size, ReduceHalos<Real>{grids, 1.0 / units_per_charge});
  for (int z = 0; z < grids.size[2]; ++z) {
    for (int y = 0; y < grids.size[1]; ++y) {
      Real* const row = grids.row(y, z);
      std::fill_n(row, grids.size[0], 0);
      grids.for_each_copy(y, z, [&](CopySegment points, Index copy) {
        A2_INDEPENDENT
        for (int n = 0; n < points.count; ++n) row[points.first + n] += grids.copies[copy + n];
      });
    }
  }
}

/// Sets every copy of each point of the slab to that point's value.
template <class Real>
void fill_halos(Device& device, const SlabAndCopies<Real>& grids) {
  if (device.is_gpu()) return for_each_in(device, grids.size, FillHalos<Real>{grids});
  for (int z = 0; z < grids.size[2]; ++z) {
    for (int y = 0; y < grids.size[1]; ++y) {
      grids.for_each_copy(y, z, [&](CopySegment points, Index copy) {
        std::copy_n(grids.row(y, z) + points.first, points.count, grids.copies + copy);
      });
    }
  }
}

}  // namespace a2::md
