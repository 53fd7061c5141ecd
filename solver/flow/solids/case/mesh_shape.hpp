// A solid that a closed mesh gives. A point is inside if the mesh winds around it, so overlapping parts make their
// union.
#pragma once

#include "io/mesh/stl_file.hpp"
#include "kernels/flow/grid/grid.hpp"
#include "kernels/flow/solids/solid.hpp"

namespace a2::flow {

/// Where a mesh goes. It is scaled, then turned about x, y and z in that order, and then moved.
struct MeshPlacement {
  Xyz scale{1, 1, 1};
  Xyz degrees{};
  Xyz shift{};
};

/// Sets a solid's shape and periodic images. It wraps around a periodic axis unless it is longer than the box, whose
/// faces then cut it off. Throws `InputError` if it lies outside the domain.
void shape_from_mesh(io::TriangleMesh mesh, const MeshPlacement& placement, const Grid& grid, SolidModel& solid);

}  // namespace a2::flow
