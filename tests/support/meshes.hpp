// Meshes of simple bodies, and STL files of them.
#pragma once

#include <string>

#include "io/mesh/stl_file.hpp"

namespace a2::test {

io::TriangleMesh box_mesh(const Xyz& low, const Xyz& high);
/// A sphere of unit radius about the origin, in `rings` bands of twice as many quadrilaterals. Its seam and its poles
/// close only to round-off, as a script's would.
io::TriangleMesh sphere_mesh(int rings);
/// The triangles of both.
io::TriangleMesh joined(io::TriangleMesh first, const io::TriangleMesh& second);

/// Its header begins with "solid", as some programs write it.
std::string binary_stl(const io::TriangleMesh& mesh);
std::string text_stl(const io::TriangleMesh& mesh, const std::string& end_of_line = "\n");

}  // namespace a2::test
