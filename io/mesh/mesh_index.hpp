// Searches a mesh's triangles, by CGAL's tree of bounding boxes and its exact predicates.
#pragma once

#include <memory>

#include "io/mesh/stl_file.hpp"

namespace a2::io {

class MeshIndex {
 public:
  /// Where a segment meets a triangle.
  struct Hit {
    double position;  ///< Along the segment's axis.
    Xyz normal;       ///< The triangle's, of unit length.
    int turn;         ///< 1 or -1: the exact sign of the normal along that axis.
  };

  explicit MeshIndex(const TriangleMesh& mesh);

  /// The hits of the segment from a point to the position `end` along an axis, in rising order. A triangle that lies
  /// along the segment is none.
  std::vector<Hit> hits(const Xyz& from, int axis, double end) const;
  /// Whether any triangle meets the box between two corners.
  bool meets_box(const Xyz& low, const Xyz& high) const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace a2::io
