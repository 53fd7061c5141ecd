// A slab's factors of the Poisson equation's matrices, on a CPU. They never change, so they are found once.
#pragma once

#include <span>

#include "kernels/flow/cpu/strips.hpp"
#include "kernels/flow/poisson/poisson_system.hpp"

namespace a2::flow {

/// A view of the pivots of one strip in one plane. Opposite Fourier modes share an eigenvalue, so a periodic y halves
/// the number that are stored, and in a wide strip so does a periodic x.
template <class Real>
struct StripPivots {
  Pivot<Lanes<Real>>* pivots;  ///< [stored point][stored part]
  int points, stored_points, stored_parts;
  /// Whether any is coupled to the low interface. None is above a wall, and the fill-in of high modes soon dies away.
  bool has_fill_in;

  int count() const { return stored_points * stored_parts; }

  /// The pivots of a point's real part (0) or imaginary part (1).
  A2_FORMULA Pivot<Lanes<Real>> of(int point, int part) const {
    const Index stored_point = point < stored_points ? point : points - point;
    return pivots[stored_point * stored_parts + Index{part} * (stored_parts - 1)];
  }
};

/// The pivots of a slab's interior planes, which are all but the last.
template <class Real>
class SlabFactors {
 public:
  /// Only allocates.
  SlabFactors(Allocator& allocator, const Modes& modes, Index planes);

  void factor(std::span<const TridiagonalRow> rows, const Modes& modes);

  StripPivots<Real> pivots(int k, int strip) const {
    const Entry& entry = strips_[strip];
    return {pivots_.data() + k * per_plane_ + entry.start, entry.points, entry.stored_points, stored_parts_,
            k < entry.planes_with_fill_in};
  }

 private:
  struct Entry {
    Index start;
    int points, stored_points;
    int planes_with_fill_in = 0;
  };

  int stored_parts_;
  std::vector<Entry> strips_;
  Index per_plane_ = 0;
  Buffer<Pivot<Lanes<Real>>> pivots_;
};

}  // namespace a2::flow
