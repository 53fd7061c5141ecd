#include "tests/support/meshes.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>

namespace a2::test {
namespace {

void add_quadrilateral(io::TriangleMesh& mesh, const std::array<Xyz, 4>& corners) {
  const auto first = static_cast<int>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), corners.begin(), corners.end());
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
}

template <class T>
void append_bytes(std::string& bytes, T value) {
  const auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
  bytes.append(raw.data(), raw.size());
}

}  // namespace

io::TriangleMesh box_mesh(const Xyz& low, const Xyz& high) {
  io::TriangleMesh mesh;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool is_high = face % 2 == 1;
    std::array<Xyz, 4> corners{};
    for (int n = 0; n < 4; ++n) {
      Xyz& corner = corners[is_high ? n : 3 - n];
      corner[axis] = (is_high ? high : low)[axis];
      corner[(axis + 1) % 3] = (n == 1 || n == 2 ? high : low)[(axis + 1) % 3];
      corner[(axis + 2) % 3] = (n >= 2 ? high : low)[(axis + 2) % 3];
    }
    add_quadrilateral(mesh, corners);
  }
  return mesh;
}

io::TriangleMesh sphere_mesh(int rings) {
  const auto at = [rings](int ring, int sector) {
    const double polar = std::numbers::pi * ring / rings;
    const double around = std::numbers::pi * sector / rings;
    return Xyz{std::sin(polar) * std::cos(around), std::sin(polar) * std::sin(around), std::cos(polar)};
  };
  io::TriangleMesh mesh;
  for (int ring = 0; ring < rings; ++ring) {
    for (int n = 0; n < 2 * rings; ++n)
      add_quadrilateral(mesh, {at(ring, n), at(ring + 1, n), at(ring + 1, n + 1), at(ring, n + 1)});
  }
  return mesh;
}

io::TriangleMesh joined(io::TriangleMesh first, const io::TriangleMesh& second) {
  const auto offset = static_cast<int>(first.vertices.size());
  first.vertices.insert(first.vertices.end(), second.vertices.begin(), second.vertices.end());
  for (const auto& [a, b, c] : second.triangles) first.triangles.push_back({a + offset, b + offset, c + offset});
  return first;
}

std::string binary_stl(const io::TriangleMesh& mesh) {
  std::string bytes = fmt::format("{:80}", "solid body");
  append_bytes(bytes, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const std::array<int, 3>& triangle : mesh.triangles) {
    append_bytes(bytes, std::array<float, 3>{});
    for (const int vertex : triangle) {
      for (const double coordinate : mesh.vertices[vertex]) append_bytes(bytes, static_cast<float>(coordinate));
    }
    append_bytes(bytes, std::uint16_t{});
  }
  return bytes;
}

std::string text_stl(const io::TriangleMesh& mesh, const std::string& end_of_line) {
  std::string text = "solid a body" + end_of_line;
  for (const std::array<int, 3>& triangle : mesh.triangles) {
    text += fmt::format("  facet normal 0 0 0{0}\touter loop{0}", end_of_line);
    for (const int vertex : triangle) {
      const auto [x, y, z] = mesh.vertices[vertex];
      text += fmt::format("\t\tvertex {:e} {:e} {:e}{}", x, y, z, end_of_line);
    }
    text += fmt::format("\tendloop{0}  endfacet{0}", end_of_line);
  }
  return text + "endsolid a body" + end_of_line;
}

}  // namespace a2::test
