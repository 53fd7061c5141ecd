// The simulation box and its periodic boundary conditions. It is triclinic, in LAMMPS's form: the edges are
// a = (lx, 0, 0), b = (xy, ly, 0) and c = (xz, yz, lz).
#pragma once

#include <algorithm>

#include "kernels/md/atoms/upper_triangular.hpp"

namespace a2::md {

/// Whether each axis is periodic. An axis that is not ends in reflecting walls, to which it must be normal.
using Periodicity = std::array<bool, 3>;

/// A part of space with faces along the axes.
struct Region {
  Xyz low;
  Xyz size;

  double volume() const { return size[0] * size[1] * size[2]; }
};

class Box {
 public:
  Box() = default;
  A2_FORMULA Box(const Xyz& low_corner, const Xyz& lengths, const Periodicity& periodic, const Xyz& tilt = {})
      : low_(low_corner), edges_{lengths, tilt}, slopes_(slopes_of(edges_)), periodic_(periodic) {}

  A2_FORMULA const Xyz& low_corner() const { return low_; }
  /// LAMMPS's xhi, yhi and zhi: the opposite corner, were the box not tilted.
  A2_FORMULA Xyz high_corner() const { return low_ + lengths(); }
  A2_FORMULA Xyz centre() const { return position_at({0.5, 0.5, 0.5}); }
  A2_FORMULA const Periodicity& periodic() const { return periodic_; }
  A2_FORMULA bool is_periodic(int axis) const { return periodic_[axis]; }
  A2_FORMULA double volume() const { return length(0) * length(1) * length(2); }

  /// The matrix whose columns are the edges.
  A2_FORMULA const UpperTriangular& edges() const { return edges_; }
  /// lx, ly and lz: how far each edge reaches along its own axis.
  A2_FORMULA const Xyz& lengths() const { return edges_.diagonal; }
  A2_FORMULA double length(int axis) const { return edges_.diagonal[axis]; }
  /// xy, xz and yz.
  A2_FORMULA const Xyz& tilt() const { return edges_.shear; }
  A2_FORMULA bool is_tilted() const { return !edges_.is_diagonal(); }

  /// The distance between two opposite faces, which is what a range must be compared with.
  double width(int axis) const { return length(axis) / obliquity(axis); }
  double least_width() const { return std::min({width(0), width(1), width(2)}); }

  /// The most that a `height` changes over a unit of distance.
  double obliquity(int axis) const {
    Xyz along{};
    along[axis] = 1;
    return norm(gradient_from(along));
  }

  /// The Cartesian gradient of a function, given its derivatives with respect to the three heights.
  A2_FORMULA Xyz gradient_from(const Xyz& by_height) const {
    const double along_y = by_height[1] - slopes_[0] * by_height[0];
    return {by_height[0], along_y, by_height[2] - slopes_[1] * by_height[0] - slopes_[2] * along_y};
  }

  // Coordinates.

  /// How far along an axis a point is from that axis's low face. The high face is at `length(axis)`.
  A2_FORMULA double height(int axis, const Xyz& position) const { return position[axis] - low_face(axis, position); }

  /// A fractional coordinate, which runs from 0 on the low face to 1 on the high one.
  A2_FORMULA double fraction(int axis, const Xyz& position) const { return height(axis, position) / length(axis); }

  A2_FORMULA Xyz fractions(const Xyz& position) const {
    return {fraction(0, position), fraction(1, position), fraction(2, position)};
  }

  /// The point that has these fractional coordinates. Every kernel rounds it alike.
  A2_FORMULA Xyz position_at(const Xyz& fractions) const { return moved_along_edges(low_, fractions); }

  /// The Cartesian vector for a difference of fractional coordinates.
  A2_FORMULA Xyz separation(const Xyz& fractions) const { return edges_ * fractions; }

  // Parts of space.

  /// The box with the same slopes that has these lengths, and its low corner at these heights.
  Box part(const Xyz& heights, const Xyz& lengths) const {
    return {low_ + UpperTriangular{{1, 1, 1}, slopes_} * heights,
            lengths,
            periodic_,
            {slopes_[0] * lengths[1], slopes_[1] * lengths[2], slopes_[2] * lengths[2]}};
  }

  /// The box whose faces are `range` further out, or for a negative range further in.
  Box widened(double range) const {
    const Xyz reach = range * Xyz{obliquity(0), obliquity(1), obliquity(2)};
    return part(-1 * reach, lengths() + 2 * reach);
  }

  /// The smallest region that holds the box.
  Region bounding_region() const {
    const auto below = [&](int n) { return std::min(0.0, tilt()[n]); };
    return {low_ + Xyz{below(0) + below(1), below(2), 0}, lengths() + overhang()};
  }

  /// The largest region within the box that reaches through all of it along z. A negative size means that there is
  /// none.
  Region inscribed_region() const { return {bounding_region().low + overhang(), lengths() - overhang()}; }

  // Periodic images.

  /// The whole edges by which a separation exceeds its minimum image, if that is under half the least length.
  A2_FORMULA Xyz periods_in(Xyz separation) const {
    Xyz periods{};
    A2_UNROLLED
    for (int axis = 2; axis >= 0; --axis) {
      if (!periodic_[axis] || !(std::fabs(separation[axis]) > length(axis) / 2)) continue;
      periods[axis] = std::rint(separation[axis] / length(axis));
      separation = separation - periods[axis] * edge(axis);
    }
    return periods;
  }

  A2_FORMULA Xyz minimum_image(const Xyz& separation) const { return separation - edges_ * periods_in(separation); }

  /// Wraps a position into the box, and updates its image flags. Wrapping it again changes no bit, which a resumed run
  /// relies on.
  A2_FORMULA void wrap(Xyz& position, Int3& image) const {
    A2_UNROLLED
    for (int axis = 2; axis >= 0; --axis) {
      const int periods = periodic_[axis] ? floor_to_int(fraction(axis, position)) : 0;
      if (periods == 0) continue;
      position = position - periods * edge(axis);
      const int by_rounding = floor_to_int(fraction(axis, position));
      if (by_rounding > 0) position = position - edge(axis);
      if (by_rounding != 0) position[axis] = low_face(axis, position);
      image[axis] += periods + (by_rounding > 0 ? 1 : 0);
    }
  }

  /// Moves a position to its image nearest `anchor`, even if that is outside the box, and updates its image flags.
  A2_FORMULA void wrap_beside(const Xyz& anchor, Xyz& position, Int3& image) const {
    const Xyz periods = periods_in(position - anchor);
    position = position - edges_ * periods;
    for (int axis = 0; axis < 3; ++axis) image[axis] += static_cast<int>(periods[axis]);
  }

  /// A periodic image of a position. Every kernel finds the same bits.
  A2_FORMULA Xyz image_of(const Xyz& position, const Int3& shift) const {
    return moved_along_edges(position, as_real(shift));
  }

  /// Where an atom with these image flags would be, had it never been wrapped.
  A2_FORMULA Xyz unwrapped(const Xyz& position, const Int3& image) const { return image_of(position, image); }

  /// The vector from any point to one of its periodic images, in units of `1 / per_length`.
  A2_FORMULA Xyz lattice_vector(const Int3& shift, double per_length) const {
    return per_length * (edges_ * as_real(shift));
  }

  // Walls.

  /// Reflects an atom that has passed a wall back into the box, however many times it takes.
  A2_FORMULA void reflect_off_walls(Xyz& position, Xyz& velocity) const {
    for (int axis = 0; axis < 3; ++axis) {
      double& x = position[axis];
      const double middle = low_[axis] + length(axis) / 2;
      if (periodic_[axis] || !(std::fabs(x - middle) > length(axis) / 2)) continue;
      const double bounces = std::floor(fraction(axis, position));
      const double direction = bounces == 2 * std::floor(bounces / 2) ? 1 : -1;
      x = middle + direction * (x - middle - bounces * length(axis));
      velocity[axis] *= direction;
    }
  }

  // Deformation.

  /// The box with other edges about the same centre.
  A2_FORMULA Box with_edges(const UpperTriangular& edges) const {
    const UpperTriangular growth{edges.diagonal - lengths(), edges.shear - tilt()};
    return {low_ - growth * Xyz{0.5, 0.5, 0.5}, edges.diagonal, periodic_, edges.shear};
  }

  /// The box after a deformation about its centre, as by a barostat.
  A2_FORMULA Box deformed(const UpperTriangular& stretch) const { return with_edges(stretch * edges_); }

  /// The change of edges, `edges() * flip()`, that gives the same lattice with the least tilts.
  UpperTriangular flip() const {
    const auto periods = [&](int along, int of, double tilt) {
      constexpr double most_tilt = 0.501;  // A hexagonal cell's 0.5 must not flip by round-off.
      const bool flips = periodic_[along] && periodic_[of] && std::fabs(tilt) > most_tilt * length(along);
      return flips ? -std::rint(tilt / length(along)) : 0;
    };
    const auto [xy, xz, yz] = tilt();
    const double c_by_b = periods(1, 2, yz);
    return {{1, 1, 1}, {periods(0, 1, xy), periods(0, 2, xz + c_by_b * xy), c_by_b}};
  }

 private:
  A2_FORMULA static Xyz slopes_of(const UpperTriangular& edges) {
    if (edges.is_diagonal()) return {};
    return {edges.shear[0] / edges.diagonal[1], edges.shear[1] / edges.diagonal[2], edges.shear[2] / edges.diagonal[2]};
  }

  A2_FORMULA Xyz edge(int axis) const {
    if (axis == 0) return {length(0), 0, 0};
    return axis == 1 ? Xyz{tilt()[0], length(1), 0} : Xyz{tilt()[1], tilt()[2], length(2)};
  }

  /// How much further the box reaches along each axis than its length.
  Xyz overhang() const { return {std::fabs(tilt()[0]) + std::fabs(tilt()[1]), std::fabs(tilt()[2]), 0}; }

  /// Where a line along an axis, through a point, meets that axis's low face.
  A2_FORMULA double low_face(int axis, const Xyz& position) const {
    const double above = position[2] - low_[2];
    const double along_y = std::fma(slopes_[2], above, low_[1]);
    const double along_x = std::fma(slopes_[0], position[1] - along_y, std::fma(slopes_[1], above, low_[0]));
    if (axis == 0) return along_x;
    return axis == 1 ? along_y : low_[2];
  }

  A2_FORMULA Xyz moved_along_edges(const Xyz& from, const Xyz& by) const {
    const auto along = [&](int axis) { return std::fma(by[axis], length(axis), from[axis]); };
    return {std::fma(by[2], tilt()[1], std::fma(by[1], tilt()[0], along(0))), std::fma(by[2], tilt()[2], along(1)),
            along(2)};
  }

  Xyz low_;
  UpperTriangular edges_;
  Xyz slopes_;  ///< Each tilt over the length of its edge.
  Periodicity periodic_;
};

}  // namespace a2::md
