// Reads a closed surface from an STL file, binary or text.
#pragma once

#include <array>
#include <vector>

#include "base/path.hpp"
#include "base/xyz.hpp"

namespace a2::io {

struct TriangleMesh {
  std::vector<Xyz> vertices;
  std::vector<std::array<int, 3>> triangles;  ///< Their vertices, which all turn the same way seen from one side.
};

inline constexpr double most_bytes_of_stl = 4e9;

/// Throws `InputError` if the file cannot be read, or its triangles do not enclose a volume.
TriangleMesh read_stl(const Path& path);

/// For each triangle, a number that it shares with those that are connected to it.
std::vector<std::size_t> shells_of_triangles(const TriangleMesh& mesh);

}  // namespace a2::io
