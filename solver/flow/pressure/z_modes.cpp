#include "solver/flow/pressure/z_modes.hpp"

#include <cmath>

namespace a2::flow {

dense::Eigensystem z_modes(const Grid& grid) {
  const Index nz = grid.z.cells();
  const std::vector<TridiagonalRow> rows = grid.tridiagonal_rows({0, nz});
  std::vector<double> symmetric(nz * nz);  // The operator, between the roots of the heights.
  for (Index k = 0; k < nz; ++k) {
    const Index below = (k + nz - 1) % nz;
    const auto add = [&](Index a, Index b, double sign) {
      symmetric[a * nz + b] += sign * rows[k].off_diagonal / std::sqrt(rows[a].height * rows[b].height);
    };
    add(k, k, 1), add(below, below, 1), add(k, below, -1), add(below, k, -1);
  }
  dense::Eigensystem modes = dense::symmetric_eigensystem(std::move(symmetric), nz);
  for (Index n = 0; n < nz * nz; ++n) modes.vectors[n] /= std::sqrt(rows[n % nz].height);
  std::fill_n(modes.vectors.begin(), nz, 1 / std::sqrt(grid.z.length()));

  // LAPACK's eigenvalues all err by round-off in the largest. Rayleigh quotients are accurate relative to each.
  for (Index mode = 0; mode < nz; ++mode) {
    const double* const vector = &modes.vectors[mode * nz];
    modes.values[mode] = 0;
    for (Index k = 0; k < nz; ++k)
      modes.values[mode] += rows[k].off_diagonal * std::pow(vector[k] - vector[(k + nz - 1) % nz], 2);
  }
  return modes;
}

}  // namespace a2::flow
