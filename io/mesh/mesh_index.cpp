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
  std::vector<Facets::const_iterator> met;
  tree_->boxes.all_intersected_primitives(Kernel::Segment_3(point_at(from), point_at(to)), std::back_inserter(met));

  std::vector<Hit> found;
  for (const Facets::const_iterator& facet : met) {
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
  return tree_->boxes.do_intersect(CGAL::Bbox_3(low[0], low[1], low[2], high[0], high[1], high[2]));
}

}  // namespace a2::io
