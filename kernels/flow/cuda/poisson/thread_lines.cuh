// Which lines of a spectrum a thread of the Thomas algorithm takes, and how it reads and writes them.
#pragma once

#include "kernels/flow/cuda/poisson/thomas_solver.hpp"

namespace a2::flow {

/// One line, or two that have one matrix. Threads are numbered along the rows of the spectrum.
template <class Real, Pairing pairing>
class ThreadLines {
 public:
  static constexpr int width = pairing == Pairing::none ? 1 : 2;

  /// The number of threads that a plane's lines need.
  A2_FORMULA static Index count(int rows, int lines_per_row) {
    if (pairing == Pairing::opposite_rows) return Index{rows / 2 + 1} * lines_per_row;
    return Index{rows} * lines_per_row / width;
  }

  /// A thread past the last has no lines, but may read those of the first two.
  __device__ ThreadLines(Index thread, int rows, unsigned lines_per_row)
      : exists_(thread < count(rows, lines_per_row)), lines_per_row_(lines_per_row) {
    lines_[0] = (exists_ ? thread : thread % 2) * (pairing == Pairing::parts ? 2 : 1);
    if constexpr (pairing == Pairing::parts) lines_[1] = lines_[0] + 1;
    if constexpr (pairing == Pairing::opposite_rows) {
      lines_[1] = (row(0) > 0 ? rows - row(0) : 0) * lines_per_row + x_mode();
    }
  }

  __device__ bool exist() const { return exists_; }
  __device__ unsigned first() const { return lines_[0]; }
  __device__ unsigned row(int m) const { return lines_[m] / lines_per_row_; }
  __device__ unsigned x_mode() const { return lines_[0] % lines_per_row_; }

  /// Whether line m is not the first again, as in a row that is its own opposite.
  __device__ bool is_distinct(int m) const { return m == 0 || lines_[m] != lines_[0]; }

  /// Reads the lines' values in a plane of modes.
  template <class Value>
  __device__ __forceinline__ void read(const Real* plane, Value (&values)[width]) const {
    if constexpr (pairing == Pairing::parts) {
      const Parts parts = *reinterpret_cast<const Parts*>(plane + lines_[0]);
      values[0] = parts.re, values[1] = parts.im;
    } else {
      for (int m = 0; m < width; ++m) values[m] = plane[lines_[m]];
    }
  }

  template <class Value>
  __device__ __forceinline__ void write(Real* plane, const Value (&values)[width]) const {
    if constexpr (pairing == Pairing::parts) {
      *reinterpret_cast<Parts*>(plane + lines_[0]) = {{Real(values[0]), Real(values[1])}};
    } else {
      for (int m = 0; m < width; ++m) {
        if (is_distinct(m)) plane[lines_[m]] = values[m];
      }
    }
  }

  /// Reads the lines' values from what the transforms have left. Of opposite rows, that is Fourier modes.
  template <class Value>
  __device__ __forceinline__ void read_transformed(const Real* plane, const ComplexNumber<Real>* twiddles,
                                                   Value (&values)[width]) const {
    if constexpr (pairing == Pairing::opposite_rows) {
      const auto twiddled = [&](int m) {
        return Parts(*reinterpret_cast<const Parts*>(plane + (lines_[m] & ~1U))) * twiddles[x_mode() / 2];
      };
      const auto [a, b] = fft::separate_real_pair<Real>({twiddled(0), twiddled(1)});
      values[0] = is_imaginary() ? b.re : a.re;
      values[1] = is_imaginary() ? b.im : a.im;
    } else {
      read(plane, values);
    }
  }

  /// Turns the lines' values into what the inverse transforms take. Every thread of the warp must call it.
  __device__ __forceinline__ void untwiddle(ComplexNumber<Real> twiddle, Real (&values)[width]) const {
    if constexpr (pairing == Pairing::opposite_rows) {
      const ComplexNumber<Real> own{values[0], is_distinct(1) ? values[1] : 0};
      const ComplexNumber<Real> other{__shfl_xor_sync(~0U, own.re, 1), __shfl_xor_sync(~0U, own.im, 1)};
      const auto [row, opposite] =
          fft::join_real_pair<Real>({is_imaginary() ? other : own, is_imaginary() ? own : other});
      // The real or the imaginary part of a number times the twiddle's conjugate.
      const Real of_re = is_imaginary() ? -twiddle.im : twiddle.re;
      const Real of_im = is_imaginary() ? twiddle.re : twiddle.im;
      values[0] = row.re * of_re + row.im * of_im;
      values[1] = opposite.re * of_re + opposite.im * of_im;
    }
  }

 private:
  struct alignas(2 * sizeof(Real)) Parts : ComplexNumber<Real> {};

  __device__ bool is_imaginary() const { return lines_[0] % 2 == 1; }

  bool exists_;
  unsigned lines_per_row_;
  unsigned lines_[width];
};

}  // namespace a2::flow
