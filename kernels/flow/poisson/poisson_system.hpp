// The tridiagonal matrices of the Poisson equation, in the form of tridiagonal.hpp.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/flow/poisson/modes.hpp"
#include "kernels/flow/poisson/tridiagonal.hpp"

namespace a2::flow {

/// One plane's coefficients, which all modes share. A mode's diagonal excess is its eigenvalue times the height.
struct TridiagonalRow {
  double off_diagonal;  ///< 1 / the distance to the centre of the plane below, or 0 on a boundary.
  double height;

  /// The row as a partition of one plane, which has no interior.
  A2_FORMULA SchurComplement as_partition(double eigenvalue) const { return {0, off_diagonal, eigenvalue * height}; }
};

/// The Poisson equation as a `System` for reduced_system.hpp. Each line has its own matrix.
struct PoissonSystem {
  const TridiagonalRow* rows;
  const double* of_rows;     ///< The eigenvalues of `Modes::of_rows`.
  const double* within_row;  ///< Those of `Modes::within_row`.
  unsigned lines_per_row;

  A2_FORMULA double eigenvalue(Index line) const {
    const auto n = static_cast<unsigned>(line);
    return of_rows[n / lines_per_row] + within_row[n % lines_per_row];
  }
  A2_FORMULA SchurComplement operator()(Index k, Index line) const { return rows[k].as_partition(eigenvalue(line)); }
};

/// The memory of a `PoissonSystem`.
class PoissonCoefficients {
 public:
  PoissonCoefficients(Allocator& allocator, Index planes, const Modes& modes)
      : rows_(allocator, "the Poisson equation's rows", planes),
        of_rows_(allocator, "the Poisson equation's eigenvalues", modes.of_rows().count()),
        within_row_(allocator, "the Poisson equation's eigenvalues", modes.within_row().count()) {}

  void fill(Device& device, const std::vector<TridiagonalRow>& rows, const Modes& modes) const {
    upload(device, rows_, rows);
    upload(device, of_rows_, modes.of_rows().eigenvalues());
    upload(device, within_row_, modes.within_row().eigenvalues());
  }

  PoissonSystem system() const {
    return {rows_.data(), of_rows_.data(), within_row_.data(), static_cast<unsigned>(within_row_.size())};
  }

 private:
  Buffer<TridiagonalRow> rows_;
  Buffer<double> of_rows_, within_row_;
};

}  // namespace a2::flow
