// The reduced system of the partition method in tridiagonal.hpp, whose rows are the interfaces between a few
// partitions, such as the slabs of an island, or the islands of a run. These functors factor and solve it, with a
// thread for each line. Their arithmetic is in double precision, whatever that of the values.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/flow/poisson/tridiagonal.hpp"

namespace a2::flow {

/// A range of lines, each with its own right-hand side, and their matrices. Runs of `lines_each` lines share a matrix.
struct Matrices {
  Range lines;
  Index lines_each = 1;

  A2_FORMULA Index first() const { return lines.begin / lines_each; }
  A2_FORMULA Index count() const { return lines.empty() ? 0 : ceil_div(lines.end, lines_each) - first(); }

  /// The matrix of a line. Both are counted from the first of the range.
  A2_FORMULA Index of(Index line) const { return lines_each == 1 ? line : (lines.begin + line) / lines_each - first(); }
};

/// A view of a reduced system's factors.
struct ReducedFactors {
  Index partitions;
  Matrices matrices;
  const Index* cuts;      ///< Partition n has the planes from cuts[n] up to cuts[n + 1].
  double* off_diagonals;  ///< [partition][matrix], from each partition's Schur complement.
  Pivot<double>* pivots;  ///< [partition][matrix], for the interface between a partition and the next.

  A2_FORMULA double& off_diagonal(Index partition, Index matrix) const {
    return off_diagonals[partition * matrices.count() + matrix];
  }
  A2_FORMULA Pivot<double>& pivot(Index partition, Index matrix) const {
    return pivots[partition * matrices.count() + matrix];
  }

  /// Factors a partition in one matrix, and extends the Schur complement of all those `below` it.
  A2_FORMULA void append(Index partition, Index matrix, const SchurComplement& own, SchurComplement& below) const {
    off_diagonal(partition, matrix) = own.off_diagonal;
    if (partition == 0) below = own;
    if (partition > 0) pivot(partition - 1, matrix) = eliminate(below, own);
  }
};

/// The memory of `ReducedFactors`.
class ReducedFactorStore {
 public:
  ReducedFactorStore(Allocator& allocator, Index partitions, Matrices matrices)
      : cuts_(allocator, "the reduced system's partitions", partitions + 1),
        off_diagonals_(allocator, "the reduced system's off-diagonals", partitions * matrices.count()),
        pivots_(allocator, "the reduced system's pivots", (partitions - 1) * matrices.count()),
        factors_{partitions, matrices, cuts_.data(), off_diagonals_.data(), pivots_.data()} {}

  void set_cuts(Device& device, const std::vector<Index>& cuts) const { upload(device, cuts_, cuts); }
  const ReducedFactors& factors() const { return factors_; }

 private:
  Buffer<Index> cuts_;
  Buffer<double> off_diagonals_;
  Buffer<Pivot<double>> pivots_;
  ReducedFactors factors_;
};

/// The Schur complement of a run of planes in one matrix. `system(k, matrix)` gives that of plane k alone.
template <class System>
A2_FORMULA SchurComplement schur_complement(const System& system, Range planes, Index matrix) {
  SchurComplement whole = system(planes.begin, matrix);
  for (Index k = planes.begin + 1; k < planes.end; ++k) eliminate(whole, system(k, matrix));
  return whole;
}

/// A functor for each matrix, which fills in the `ReducedFactors`.
template <class System>
struct FactorReducedSystem {
  System system;
  ReducedFactors factors;
  double* inverse_closure;  ///< Where to leave `inverse_of_closure`, if the partitions are the whole system; or null.

  A2_FORMULA void operator()(Index matrix) const {
    SchurComplement below{};
    for (Index n = 0; n < factors.partitions; ++n) {
      const Range planes{factors.cuts[n], factors.cuts[n + 1]};
      factors.append(n, matrix, schur_complement(system, planes, factors.matrices.first() + matrix), below);
    }
    if (inverse_closure != nullptr) inverse_closure[matrix] = inverse_of_closure(below);
  }
};

/// A view of a reduced system's factors and values.
template <class Real>
struct ReducedSystem : ReducedFactors {
  Real* values;            ///< [partition][low or high][line]
  Interfaces<Real> outer;  ///< The interfaces of all the partitions taken as one.

  A2_FORMULA Index lines() const { return matrices.lines.size(); }
  A2_FORMULA Interfaces<Real> interfaces(Index partition) const {
    return {values + 2 * partition * lines(), values + (2 * partition + 1) * lines()};
  }
};

/// A functor for each line: forward substitution, from the partitions' right-hand sides to those of `outer`.
template <class Real>
struct ForwardSubstituteReduced {
  ReducedSystem<Real> reduced;

  A2_FORMULA void operator()(Index line) const {
    const Index matrix = reduced.matrices.of(line);
    double low_rhs = reduced.interfaces(0).low[line];
    double from_below = 0;
    for (Index n = 0; n + 1 < reduced.partitions; ++n) {
      Real& row = reduced.interfaces(n).high[line];
      const double rhs = double{row} + reduced.interfaces(n + 1).low[line];
      const double partial = forward_substitute(reduced.pivot(n, matrix), rhs, from_below, low_rhs);
      from_below = reduced.off_diagonal(n + 1, matrix) * partial;
      row = partial;
    }
    reduced.outer.low[line] = low_rhs;
    reduced.outer.high[line] = reduced.interfaces(reduced.partitions - 1).high[line] + from_below;
  }
};

/// A functor for each line, which solves the last equation of a cyclic system, and leaves the solution on both
/// interfaces of the whole.
template <class Real>
struct SolveCyclicClosure {
  Interfaces<Real> interfaces;
  Matrices matrices;
  const double* inverse_closure;

  A2_FORMULA void operator()(Index line) const {
    const auto [low, high] = interfaces;
    low[line] = high[line] = (double{low[line]} + high[line]) * inverse_closure[matrices.of(line)];
  }
};

/// A functor for each line: back substitution, from the solution on `outer` to that on each partition's interfaces.
template <class Real>
struct BackSubstituteReduced {
  ReducedSystem<Real> reduced;

  A2_FORMULA void operator()(Index line) const {
    const Index matrix = reduced.matrices.of(line);
    const double low = reduced.outer.low[line];
    double solution = reduced.outer.high[line];
    reduced.interfaces(reduced.partitions - 1).high[line] = solution;
    for (Index n = reduced.partitions - 2; n >= 0; --n) {
      Real& row = reduced.interfaces(n).high[line];
      solution =
          back_substitute<double>(reduced.pivot(n, matrix), row, reduced.off_diagonal(n + 1, matrix) * solution, low);
      row = reduced.interfaces(n + 1).low[line] = solution;
    }
    reduced.interfaces(0).low[line] = low;
  }
};

}  // namespace a2::flow
