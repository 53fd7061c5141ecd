#include "io/mesh/stl_file.hpp"

#include <CGAL/IO/STL.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/files/files.hpp"

namespace a2::io {
namespace {

/// An edge whose triangles do not pair up, with one running each way along it.
struct UnpairedEdge {
  std::array<int, 2> ends;
  bool is_open;  ///< Whether it has an odd number of triangles. Otherwise one of them faces the wrong way.
};

std::vector<UnpairedEdge> unpaired_edges(const TriangleMesh& mesh) {
  std::vector<std::array<int, 3>> edges;  // The lower vertex, the higher, and the direction.
  edges.reserve(3 * mesh.triangles.size());
  for (const std::array<int, 3>& triangle : mesh.triangles) {
    for (int n = 0; n < 3; ++n) {
      const int from = triangle[n];
      const int to = triangle[(n + 1) % 3];
      if (from != to) edges.push_back({std::min(from, to), std::max(from, to), from < to ? 1 : -1});
    }
  }
  std::ranges::sort(edges);
  std::vector<UnpairedEdge> unpaired;
  int balance = 0;
  for (std::size_t n = 0; n < edges.size(); ++n) {
    const auto [low, high, direction] = edges[n];
    balance += direction;
    if (n + 1 < edges.size() && edges[n + 1][0] == low && edges[n + 1][1] == high) continue;
    if (balance != 0) unpaired.push_back({{low, high}, balance % 2 != 0});
    balance = 0;
  }
  return unpaired;
}

/// The round-off of a file's coordinates, which as text often have six or seven digits. It is kept far below the size
/// of a typical triangle, or a mesh far from the origin would have its holes closed.
double round_off_in(const TriangleMesh& mesh) {
  double size = 0;
  for (const Xyz& vertex : mesh.vertices)
    size = std::max({size, std::abs(vertex[0]), std::abs(vertex[1]), std::abs(vertex[2])});
  std::vector<double> spans;
  for (const auto& [a, b, c] : mesh.triangles) {
    double& span = spans.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] = std::minmax({mesh.vertices[a][axis], mesh.vertices[b][axis], mesh.vertices[c][axis]});
      span = std::max(span, most - least);
    }
  }
  const auto median = spans.begin() + std::ssize(spans) / 2;
  std::ranges::nth_element(spans, median);
  return std::min(1e-6 * size, 1e-3 * *median);
}

/// Merges the vertices on these edges that differ only by round-off, as at the seam where an angle passes 2 pi.
void weld(TriangleMesh& mesh, const std::vector<UnpairedEdge>& edges) {
  const double tolerance = round_off_in(mesh);
  std::set<int> loose;
  for (const UnpairedEdge& edge : edges) loose.insert(edge.ends.begin(), edge.ends.end());

  std::map<int, std::array<int, 3>> clusters;  // Each vertex's cluster of values along each axis.
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> sorted(loose.begin(), loose.end());
    std::ranges::sort(sorted, {}, [&](int vertex) { return mesh.vertices[vertex][axis]; });
    int cluster = 0;
    for (std::size_t n = 0; n < sorted.size(); ++n) {
      if (n > 0 && mesh.vertices[sorted[n]][axis] - mesh.vertices[sorted[n - 1]][axis] > tolerance) ++cluster;
      clusters[sorted[n]][axis] = cluster;
    }
  }
  std::map<std::array<int, 3>, int> kept;
  for (std::array<int, 3>& triangle : mesh.triangles) {
    for (int& vertex : triangle) {
      if (loose.contains(vertex)) vertex = kept.try_emplace(clusters.at(vertex), vertex).first->second;
    }
  }
}

void refuse_unpaired(const Path& path, const TriangleMesh& mesh, std::vector<UnpairedEdge> edges) {
  const bool is_open = std::ranges::any_of(edges, &UnpairedEdge::is_open);
  std::erase_if(edges, [&](const UnpairedEdge& edge) { return edge.is_open != is_open; });
  const auto [x, y, z] = mesh.vertices[edges.front().ends[0]];
  throw InputError(
      fmt::format("{} {} at {}, such as the one from ({:g}, {:g}, {:g}) in the file's coordinates. {}", path.string(),
                  is_open ? "is not closed: it has a hole or a loose sheet" : "has triangles that face opposite ways",
                  count_of(std::ssize(edges), "edge"), x, y, z,
                  is_open ? "Export a watertight solid" : "Recalculate its normals, and export it again"));
}

}  // namespace

TriangleMesh read_stl(const Path& path) {
  if (!std::filesystem::is_regular_file(path)) throw InputError("cannot read " + path.string());
  if (static_cast<double>(std::filesystem::file_size(path)) > most_bytes_of_stl)
    throw InputError(fmt::format("{} is over the limit of {}", path.string(), format_bytes(most_bytes_of_stl)));

  std::string bytes = read_file(path);
  if (bytes.find('\0') == std::string::npos) {  // Text may have a byte order mark, or capitals.
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    std::ranges::transform(bytes, bytes.begin(), [](unsigned char letter) { return std::tolower(letter); });
  }
  std::istringstream file(std::move(bytes));
  TriangleMesh mesh;
  if (!CGAL::IO::read_STL(file, mesh.vertices, mesh.triangles) || mesh.triangles.empty())
    throw InputError(path.string() + " is not an STL file with triangles, or it is cut short");
  for (const auto& [x, y, z] : mesh.vertices) {
    if (!std::isfinite(x + y + z)) throw InputError(path.string() + " has a vertex that is not finite");
  }
  if (const std::vector<UnpairedEdge> edges = unpaired_edges(mesh); !edges.empty()) {
    weld(mesh, edges);
    if (const std::vector<UnpairedEdge> left = unpaired_edges(mesh); !left.empty()) refuse_unpaired(path, mesh, left);
  }
  return mesh;
}

std::vector<std::size_t> shells_of_triangles(const TriangleMesh& mesh) {
  boost::disjoint_sets_with_storage<> sets(mesh.vertices.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    sets.union_set(a, b);
    sets.union_set(a, c);
  }
  std::vector<std::size_t> shells;
  shells.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles) shells.push_back(sets.find_set(a));
  return shells;
}

}  // namespace a2::io
