// A solid that is immersed in the grid, as a case gives it.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/path.hpp"
#include "kernels/flow/grid/spatial_function.hpp"

namespace a2::flow {

/// A box whose sides lie along the axes.
struct BoundingBox {
  Xyz low, high;

  static BoundingBox about(const Xyz& middle, const Xyz& reach) {
    return {{middle[0] - reach[0], middle[1] - reach[1], middle[2] - reach[2]},
            {middle[0] + reach[0], middle[1] + reach[1], middle[2] + reach[2]}};
  }

  void widen_to(const BoundingBox& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
};

/// Where a line meets a surface.
struct Crossing {
  double distance;
  Xyz normal;  ///< Of unit length, and of either sign.
};

/// The geometry of a solid, in its own coordinates.
class SolidShape {
 public:
  virtual ~SolidShape() = default;

  /// A box that holds the solid. It may be infinite.
  virtual BoundingBox bounds() const = 0;
  /// Tells for each of these x whether (x, y, z) is inside.
  virtual std::vector<bool> contains(std::span<const double> x, double y, double z) const = 0;
  bool contains_point(const Xyz& place) const { return contains({place.data(), 1}, place[1], place[2])[0]; }
  /// Whether a point that is not inside lies within these small distances of the surface, along each axis.
  virtual bool touches(const Xyz& place, const Xyz& tolerance) const = 0;
  /// Whether the shape knows its surface to enter a box. One that can only be sampled never does.
  virtual bool is_known_in(const BoundingBox& box) const = 0;
  /// Where the segment from a point outside, over a signed length along an axis, first meets the surface.
  virtual std::optional<Crossing> first_crossing(const Xyz& from, int axis, double length) const = 0;
};

struct SolidModel {
  std::string name;
  std::string key;  ///< Its table in the case.
  std::shared_ptr<const SolidShape> shape;
  std::vector<Xyz> images{Xyz{}};  ///< The shifts of its periodic images, itself included.
  std::array<bool, 3> varies_along{};
  std::array<SpatialFunction, 3> velocity{};  ///< That of its surface, in its own coordinates.
  std::optional<Xyz> centre;                  ///< The point that torques are about, if not its centroid.
  std::optional<double> length;               ///< The length in its Strouhal number, if not its width.
  Path file;                                  ///< Its mesh, if it has one.
  std::string checksum;                       ///< That file's.

  /// Repeats the images so far at each of these shifts along an axis.
  void add_images(int axis, const std::vector<double>& shifts) {
    for (Xyz image : std::vector(images)) {
      for (const double shift : shifts) {
        image[axis] = shift;
        images.push_back(image);
      }
    }
  }

  bool moves() const { return !std::ranges::all_of(velocity, &SpatialFunction::is_zero); }
};

/// A round pipe along x.
struct Pipe {
  double y, z;  ///< Its axis.
  double radius;
};

/// How much of the grid the solids take, as estimated from some scattered cells.
struct SolidShares {
  double inside = 0;   ///< The share of the cells that are inside.
  double surface = 0;  ///< The crossings of the surface between neighbouring centres, for each cell of the grid.
};

}  // namespace a2::flow
