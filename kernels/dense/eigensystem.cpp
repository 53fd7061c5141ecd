#include "kernels/dense/eigensystem.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "kernels/dense/openblas.hpp"

namespace a2::dense {
namespace {

/// LAPACK's dsyevd. The last two arguments are the lengths of the first two, which Fortran passes unseen.
using Dsyevd = void(const char* job, const char* triangle, const int* size, double* matrix,
                    const int* leading_dimension, double* values, double* work, const int* work_size, int* integer_work,
                    const int* integer_work_size, int* status, std::size_t, std::size_t);

}  // namespace

Eigensystem symmetric_eigensystem(std::vector<double> matrix, Index size) {
  if (size == 0) return {};
  Eigensystem system{std::vector<double>(size), std::move(matrix)};  // LAPACK's columns are our rows.
  const auto dsyevd = [&, order = static_cast<int>(size)](double* work, int work_size, int* integers, int count) {
    int status = 0;
    openblas().function<Dsyevd>("dsyevd_")("V", "L", &order, system.vectors.data(), &order, system.values.data(), work,
                                           &work_size, integers, &count, &status, 1, 1);
    if (status != 0)
      throw std::runtime_error(fmt::format("LAPACK failed to diagonalise a matrix of order {}: info {}", size, status));
  };

  constexpr int query = -1;
  double work_size = 0;
  int integer_count = 0;
  dsyevd(&work_size, query, &integer_count, query);
  std::vector<double> work(static_cast<std::size_t>(work_size));
  std::vector<int> integers(integer_count);
  dsyevd(work.data(), static_cast<int>(work_size), integers.data(), integer_count);
  return system;
}

}  // namespace a2::dense
