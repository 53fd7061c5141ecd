// Eigenvalues and eigenvectors of dense symmetric matrices, on the host.
#pragma once

#include <vector>

#include "base/range.hpp"

namespace a2::dense {

struct Eigensystem {
  std::vector<double> values;   ///< The eigenvalues, ascending.
  std::vector<double> vectors;  ///< The orthonormal eigenvectors, as [mode][row].
};

/// Diagonalises a symmetric matrix of `size` by `size`, by LAPACK's divide and conquer.
Eigensystem symmetric_eigensystem(std::vector<double> matrix, Index size);

}  // namespace a2::dense
