// The staggered grid's points in and around some cells: which are solid, and where the grid's lines meet the surfaces.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "kernels/flow/model.hpp"

namespace a2::flow {

/// The indices of a cell in the whole grid, and of the values at its centre and on its low faces. Along a periodic axis
/// they may lie beyond the ends.
using GridPoint = std::array<int, 3>;
using CellRanges = std::array<Range, 3>;

/// Lattices 0 to 2 are the points of the velocity's components, and this one is the cells' centres.
inline constexpr int centre_lattice = 3;

struct Direction {
  int axis;
  int sign;

  Direction opposite() const { return {axis, -sign}; }
  int number() const { return 2 * axis + (sign > 0 ? 1 : 0); }
  bool operator==(const Direction&) const = default;
};

inline constexpr std::array<Direction, 6> directions{{{0, -1}, {0, 1}, {1, -1}, {1, 1}, {2, -1}, {2, 1}}};

inline GridPoint operator+(GridPoint point, Direction step) {
  point[step.axis] += step.sign;
  return point;
}

/// The point of a cell's face in a direction, on the lattice of that axis.
inline GridPoint face_of(const GridPoint& cell, Direction side) { return side.sign > 0 ? cell + side : cell; }

inline Xyz moved(Xyz place, Direction towards, double distance) {
  place[towards.axis] += towards.sign * distance;
  return place;
}

/// A position in the coordinates of one solid, which differ from the grid's for a periodic image.
struct PlaceOnSolid {
  int solid;
  Xyz place;
};

/// The stretch of a grid line from a point in the fluid to a surface, which comes before the next point.
struct SurfaceLink {
  PlaceOnSolid end;
  double distance;
  Xyz normal;  ///< Of unit length, into the fluid.
};

/// What it says of a point does not depend on the cells that it was made for, so all ranks agree.
class ImmersedGrid {
 public:
  /// It answers for these cells, and for four more on every side. Throws `InputError` if a shape has no value there.
  ImmersedGrid(const FlowModel& model, const CellRanges& cells);

  const FlowModel& model() const { return model_; }
  const CellRanges& cells() const { return cells_; }

  /// Whether a point is within the domain, or on its boundary.
  bool exists(int lattice, const GridPoint& point) const;
  bool is_on_boundary(int lattice, const GridPoint& point) const {
    return lattice != centre_lattice && grid_.axis(lattice).is_boundary(point[lattice]);
  }
  /// A point on a surface, or within `tolerance` of it, is solid. Where solids overlap, it belongs to the first.
  bool is_solid(int lattice, const GridPoint& point) const { return owners_[lattice][index_of(point)] != 0; }
  /// A solid point, in its solid's coordinates.
  PlaceOnSolid in_solid(int lattice, const GridPoint& point) const;
  /// Whether a surface may lie within a cell of this one. Only such cells' points have links.
  bool is_near_surface(const GridPoint& cell) const { return is_near_[index_of(cell)] != 0; }
  /// Null if the point is solid, or nothing lies in the way.
  const SurfaceLink* link(int lattice, const GridPoint& point, Direction towards) const;

  /// The distance to the next point, or to the ghost point beyond a boundary.
  double step(int lattice, const GridPoint& point, Direction towards) const;
  /// The size of a point's control volume along an axis.
  double extent(int lattice, const GridPoint& point, int axis) const;
  double volume(int lattice, const GridPoint& point) const;
  Xyz position(int lattice, const GridPoint& point) const;

  /// Calls `visit` with each of the cells that it was made for, with x fastest.
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for_each_in(cells_, visit);
  }

  template <class Visit>
  static void for_each_in(const CellRanges& box, const Visit& visit) {
    for (auto k = static_cast<int>(box[2].begin); k < box[2].end; ++k) {
      for (auto j = static_cast<int>(box[1].begin); j < box[1].end; ++j) {
        for (auto i = static_cast<int>(box[0].begin); i < box[0].end; ++i) visit(GridPoint{i, j, k});
      }
    }
  }

  /// How near a surface a point counts as on it, over the cell's width. It covers the round-off of an STL file.
  static constexpr double tolerance = 1e-4;

 private:
  struct Image {
    int solid;
    Xyz shift;
    BoundingBox bounds;  ///< In the grid's coordinates.
  };

  Index index_of(const GridPoint& point) const {
    Index index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      Index n = point[axis] - held_[axis].begin;
      if (const Index period = periods_[axis]; n < 0 || n >= period) n = (n % period + period) % period;
      index = index * held_[axis].size() + n;
    }
    return index;
  }
  double coordinate(int lattice, int axis, Index n) const;
  BoundingBox box_around(const CellRanges& box) const;

  void find_owners(int lattice);
  void find_near_cells();
  void mark_known_surfaces(const Image& image, const CellRanges& box, std::vector<std::uint8_t>& marks) const;
  void claim_if_touching(int lattice, const GridPoint& point);
  std::optional<SurfaceLink> first_crossing(const Xyz& from, Direction towards, double length) const;
  std::optional<SurfaceLink> find_link(int lattice, const GridPoint& point, Direction towards) const;

  const FlowModel& model_;
  const Grid& grid_;
  CellRanges cells_, held_;
  std::array<Index, 3> periods_;
  std::vector<Image> images_;
  std::array<std::vector<std::uint16_t>, 4> owners_;  ///< 1 + the image that holds each point, or 0.
  std::vector<std::uint8_t> is_near_;
  std::array<std::vector<std::uint8_t>, 4> linked_;  ///< A bit for each direction in which a point has a link.
  std::unordered_map<Index, SurfaceLink> links_;
};

/// The most images that all solids together may have.
inline constexpr int most_solid_images = 65000;

}  // namespace a2::flow
