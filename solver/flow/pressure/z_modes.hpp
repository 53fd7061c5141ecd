// The eigenmodes of the discrete Laplacian along z, which may be stretched.
#pragma once

#include "kernels/dense/eigensystem.hpp"
#include "kernels/flow/grid/grid.hpp"

namespace a2::flow {

/// The eigensystem of minus the second difference along z. The vectors are orthonormal when weighted by the planes'
/// heights, and the first is the uniform one, with an eigenvalue of exactly zero.
dense::Eigensystem z_modes(const Grid& grid);

}  // namespace a2::flow
