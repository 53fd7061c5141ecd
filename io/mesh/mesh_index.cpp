#include "io/mesh/mesh_index.hpp"

#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <algorithm>
#include <cmath>

namespace a2::io {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Facets = std::vector<Kernel::Triangle_3>;

Kernel::Point_3 point_at(const Xyz& place) { return {place[0], place[1], place[2]}; }

/// Traits for a tree's traversal. A box, or a segment along an axis, meets a node just if their boxes overlap. That
/// test is exact too, and several times quicker than the general one.
struct Search {
  CGAL::Bbox_3 box;
  bool wants_all;
  std::vector<Facets::const_iterator> met;

  bool go_further() const { return wants_all || met.empty(); }
  bool do_intersect(const auto& /*query*/, const auto& node) const { return CGAL::do_overlap(box, node.bbox()); }
  void intersection(const auto& query, const auto& primitive) {
    const Kernel::Triangle_3& facet = *primitive.id();
    if (CGAL::do_overlap(box, facet.bbox()) && CGAL::do_intersect(query, facet)) met.push_back(primitive.id());
  }
};

}  // namespace

struct MeshIndex::Tree {
  Facets facets;
  CGAL::AABB_tree<CGAL::AABB_traits<Kernel, CGAL::AABB_triangle_primitive<Kernel, Facets::const_iterator>>> boxes;
};

MeshIndex::MeshIndex(const TriangleMesh& mesh) {
  const auto tree = std::make_shared<Tree>();
  for (const auto& [a, b, c] : mesh.triangles) {
    const Kernel::Triangle_3 facet(point_at(mesh.vertices[a]), point_at(mesh.vertices[b]), point_at(mesh.vertices[c]));
    if (!facet.is_degenerate()) tree->facets.push_back(facet);
  }
  tree->boxes.rebuild(tree->facets.cbegin(), tree->facets.cend());
  tree_ = tree;
}

std::vector<MeshIndex::Hit> MeshIndex::hits(const Xyz& from, int axis, double end) const {
  if (end == from[axis]) return {};
  Xyz to = from;
  to[axis] = end;
  const Kernel::Segment_3 segment(point_at(from), point_at(to));
  Search search{segment.bbox(), /*wants_all=*/true, {}};
  tree_->boxes.traversal(segment, search);

  std::vector<Hit> found;
  for (const Facets::const_iterator& facet : search.met) {
    const auto seen_along_axis = [&](int n) {
      return Kernel::Point_2(facet->vertex(n)[(axis + 1) % 3], facet->vertex(n)[(axis + 2) % 3]);
    };
    const int turn = CGAL::orientation(seen_along_axis(0), seen_along_axis(1), seen_along_axis(2));
    if (turn == 0) continue;
    const Kernel::Vector_3 area = CGAL::normal(facet->vertex(0), facet->vertex(1), facet->vertex(2));
    if (area[axis] == 0) continue;
    const Kernel::Vector_3 normal = area / std::sqrt(area.squared_length());
    const double position = from[axis] + (facet->vertex(0) - point_at(from)) * normal / normal[axis];
    found.push_back({std::clamp(position, std::min(from[axis], end), std::max(from[axis], end)),
                     {normal.x(), normal.y(), normal.z()},
                     turn});
  }
  std::ranges::stable_sort(found, {}, &Hit::position);
  return found;
}

bool MeshIndex::meets_box(const Xyz& low, const Xyz& high) const {
  Search search{point_at(low).bbox() + point_at(high).bbox(), /*wants_all=*/false, {}};
  tree_->boxes.traversal(search.box, search);
  return !search.met.empty();
}

}  // namespace a2::io
