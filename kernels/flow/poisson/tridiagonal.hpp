// Gaussian elimination for the tridiagonal systems along z, of the Poisson equation and of implicit diffusion.
//
// Transforms in x and y leave one symmetric system for each mode (Schumann and Sweet, J. Comput. Phys. 75, 123, 1988):
//
//   -a[k] p[k-1] + (a[k] + a[k+1] + e[k]) p[k] - a[k+1] p[k+1] = r[k].
//
// a[k] >= 0 is the magnitude of the off-diagonal, and e[k] >= 0 the diagonal excess, by which the row is diagonally
// dominant. A Neumann boundary is a zero off-diagonal, so every system is treated as cyclic.
//
// The rows are cut into partitions, as in Wang's method (ACM Trans. Math. Softw. 7, 170, 1981). A partition has two
// interfaces: its own last row, and the last row of the partition below. The Thomas algorithm eliminates the interior
// rows, with one column of fill-in, and leaves a 2 x 2 Schur complement on the interfaces. That has the form of the
// system again, so the same formulas reduce planes to a slab, slabs to an island, and islands to a single row.
//
// Matrices are kept as off-diagonals and excesses, never as diagonals, as in the GTH algorithm (Grassmann, Taksar and
// Heyman, Oper. Res. 33, 1985). Factoring then never subtracts, so nearly singular modes lose nothing to cancellation.
#pragma once

#include <limits>

#include "kernels/device/portable.hpp"

namespace a2::flow {

/// The matrix that a partition contributes to its two interface rows, once its interior is eliminated:
///
///   | off_diagonal + low_excess    -off_diagonal              |
///   | -off_diagonal                off_diagonal + high_excess |
struct SchurComplement {
  double low_excess;
  double off_diagonal;
  double high_excess;
};

/// The factors of an eliminated row. They are always found in double precision.
template <class Real>
struct Pivot {
  Real inverse;  ///< 1 / the row's diagonal, once the interior rows below it are eliminated.
  Real fill_in;  ///< The magnitude of its entry in the column of the low interface, by then.
};

/// A pivot for substitutions in another precision. It drops fill-in that could only make subnormal numbers.
template <class Real>
A2_FORMULA Pivot<Real> rounded(const Pivot<double>& pivot) {
  constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  return {Real(pivot.inverse), Real(pivot.fill_in * pivot.inverse < epsilon * epsilon ? 0 : pivot.fill_in)};
}

/// Extends `lower` by the partition `upper`, eliminating the interface row that they share. Returns that row's factors.
A2_FORMULA Pivot<double> eliminate(SchurComplement& lower, const SchurComplement& upper) {
  constexpr double negligible = 1e-100;  // Fill-in decays exponentially, and subnormal numbers are slow on a CPU.
  const double excess = lower.high_excess + upper.low_excess;
  const Pivot<double> pivot{1 / (lower.off_diagonal + excess + upper.off_diagonal), lower.off_diagonal};
  const double off_diagonal = lower.off_diagonal * upper.off_diagonal * pivot.inverse;
  lower = {lower.low_excess + lower.off_diagonal * excess * pivot.inverse, off_diagonal < negligible ? 0 : off_diagonal,
           upper.high_excess + upper.off_diagonal * excess * pivot.inverse};
  return pivot;
}

/// The last equation of a cyclic system. The two interfaces of the whole are one row, so their off-diagonal cancels and
/// only the excess is left on the diagonal. Returns 1 / that; or zero for the singular mean mode, which pins its
/// solution to zero at this row.
A2_FORMULA double inverse_of_closure(const SchurComplement& whole) {
  const double excess = whole.low_excess + whole.high_excess;
  return excess > 0 ? 1 / excess : 0;
}

/// One row of the Thomas algorithm's forward substitution. Returns the row's partial solution, which is its unknown if
/// those of the row above and of the low interface were zero, and updates the low interface's right-hand side.
/// `from_below` is the partial solution of the row below, times the off-diagonal between the two.
template <class Real>
A2_FORMULA Real forward_substitute(Pivot<Real> pivot, Real rhs, Real from_below, Real& low_rhs) {
  const Real partial = (rhs + from_below) * pivot.inverse;
  low_rhs += pivot.fill_in * partial;
  return partial;
}

/// One row of the Thomas algorithm's back substitution. Returns the row's unknown. `from_above` is the unknown of the
/// row above, times the off-diagonal between the two.
template <class Real>
A2_FORMULA Real back_substitute(Pivot<Real> pivot, Real partial, Real from_above, Real low_solution) {
  return partial + (from_above + pivot.fill_in * low_solution) * pivot.inverse;
}

/// A partition's two interface rows, with a value for each line. They hold right-hand sides after forward substitution,
/// and must hold the solution before back substitution.
template <class Real>
struct Interfaces {
  Real* low;
  Real* high;
};

}  // namespace a2::flow
