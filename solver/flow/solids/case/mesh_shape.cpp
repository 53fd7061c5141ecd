#include "solver/flow/solids/case/mesh_shape.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>
#include <ranges>

#include "base/errors.hpp"
#include "io/mesh/mesh_index.hpp"

namespace a2::flow {
namespace {

/// The round-off of an STL file's coordinates, over their size.
constexpr double round_off_of_stl = 1e-6;

Xyz placed(Xyz vertex, const MeshPlacement& placement) {
  for (int axis = 0; axis < 3; ++axis) vertex[axis] *= placement.scale[axis];
  for (int axis = 0; axis < 3; ++axis) {
    const double angle = placement.degrees[axis] * std::numbers::pi / 180;
    double& a = vertex[(axis + 1) % 3];
    double& b = vertex[(axis + 2) % 3];
    std::tie(a, b) = std::pair(a * std::cos(angle) - b * std::sin(angle), a * std::sin(angle) + b * std::cos(angle));
  }
  for (int axis = 0; axis < 3; ++axis) vertex[axis] += placement.shift[axis];
  return vertex;
}

BoundingBox bounds_of(const io::TriangleMesh& mesh) {
  BoundingBox box{mesh.vertices.front(), mesh.vertices.front()};
  for (const Xyz& vertex : mesh.vertices) box.widen_to({vertex, vertex});
  return box;
}

/// The bounds of each connected part.
std::vector<BoundingBox> bounds_of_shells(const io::TriangleMesh& mesh) {
  const std::vector<std::size_t> shells = io::shells_of_triangles(mesh);
  std::map<std::size_t, BoundingBox> of_shell;
  for (std::size_t n = 0; n < shells.size(); ++n) {
    for (const int corner : mesh.triangles[n]) {
      const BoundingBox vertex{mesh.vertices[corner], mesh.vertices[corner]};
      of_shell.try_emplace(shells[n], vertex).first->second.widen_to(vertex);
    }
  }
  const auto boxes = std::views::values(of_shell);
  return {boxes.begin(), boxes.end()};
}

class MeshShape final : public SolidShape {
 public:
  explicit MeshShape(const io::TriangleMesh& mesh) : index_(mesh), bounds_(bounds_of(mesh)) {}

  BoundingBox bounds() const override { return bounds_; }
  bool is_known_in(const BoundingBox& box) const override { return index_.meets_box(box.low, box.high); }

  /// The line is moved aside by next to nothing, since a grid's lines often pass exactly through a mesh's edges, where
  /// they would count a crossing twice.
  std::vector<bool> contains(std::span<const double> x, double y, double z) const override {
    const auto [low, high] = bounds_;
    const auto aside = [&](int axis) { return 1e-10 * (std::abs(bounds_.low[axis]) + std::abs(bounds_.high[axis])); };
    const double reach = high[0] - low[0];
    const std::vector<io::MeshIndex::Hit> hits = index_.hits(
        {low[0] - reach, y + aside(1) * std::numbers::egamma, z + aside(2) * std::numbers::ln2}, 0, high[0] + reach);
    std::vector<int> windings{0};
    for (const io::MeshIndex::Hit& hit : hits) windings.push_back(windings.back() + hit.turn);

    std::vector<bool> is_inside(x.size());
    for (std::size_t n = 0; n < x.size(); ++n) {
      is_inside[n] =
          windings[std::ranges::upper_bound(hits, x[n], {}, &io::MeshIndex::Hit::position) - hits.begin()] != 0;
    }
    return is_inside;
  }

  bool touches(const Xyz& place, const Xyz& tolerance) const override {
    return is_known_in(BoundingBox::about(place, tolerance));
  }

  /// The segment is a little longer, so that round-off cannot hide a facet between it and the next.
  std::optional<Crossing> first_crossing(const Xyz& from, int axis, double length) const override {
    const std::vector<io::MeshIndex::Hit> hits = index_.hits(from, axis, from[axis] + length * (1 + 1e-9));
    if (hits.empty()) return std::nullopt;
    const io::MeshIndex::Hit& first = length > 0 ? hits.front() : hits.back();
    return Crossing{std::abs(first.position - from[axis]), first.normal};
  }

 private:
  io::MeshIndex index_;
  BoundingBox bounds_;
};

/// Whether a mesh is a prism along an axis, from one face of the domain to the other.
bool is_prism(const io::TriangleMesh& mesh, int axis, double length) {
  const double tolerance = round_off_of_stl * length;
  return std::ranges::all_of(mesh.triangles, [&](const std::array<int, 3>& triangle) {
    const auto at = [&](int corner, int turn) { return mesh.vertices[triangle[corner]][(axis + turn) % 3]; };
    const auto [least, most] = std::minmax({at(0, 0), at(1, 0), at(2, 0)});
    const auto side = [&](int corner, int turn) { return at(corner, turn) - at(0, turn); };
    const double shadow = side(1, 1) * side(2, 2) - side(1, 2) * side(2, 1);
    const double width = std::max(std::hypot(side(1, 1), side(1, 2)), std::hypot(side(2, 1), side(2, 2)));
    return most < tolerance || least > length - tolerance || std::abs(shadow) <= tolerance * width;
  });
}

}  // namespace

void shape_from_mesh(io::TriangleMesh mesh, const MeshPlacement& placement, const Grid& grid, SolidModel& solid) {
  for (Xyz& vertex : mesh.vertices) vertex = placed(vertex, placement);
  const auto [low, high] = bounds_of(mesh);
  const std::vector<BoundingBox> shells = bounds_of_shells(mesh);
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = grid.axis(axis);
    const double length = along.length();
    if (!(low[axis] < length && high[axis] > 0 && std::isfinite(high[axis] - low[axis]))) {
      throw InputError(fmt::format(
          "misses the grid: it spans {} = {:g} to {:g}, and the domain 0 to {:g}. Check its scale and translate",
          "xyz"[axis], low[axis], high[axis], length));
    }
    solid.varies_along[axis] = !along.is_flat() && !is_prism(mesh, axis, length);
    const double tolerance = round_off_of_stl * length;
    const auto belongs_to_box = [&](const BoundingBox& shell) {
      return shell.high[axis] - shell.low[axis] <= length + tolerance && shell.low[axis] <= length &&
             shell.high[axis] >= 0;
    };
    const bool fits = high[axis] - low[axis] <= length + tolerance || std::ranges::all_of(shells, belongs_to_box);
    if (!along.periodic() || along.is_flat() || !fits) continue;
    std::vector<double> shifts;
    if (low[axis] < tolerance) shifts.push_back(length);
    if (high[axis] > length - tolerance) shifts.push_back(-length);
    solid.add_images(axis, shifts);
  }
  solid.shape = std::make_shared<MeshShape>(mesh);
}

}  // namespace a2::flow
