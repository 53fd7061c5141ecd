// Discrete cosine transforms (DCT-II and its inverse) from FFTs of the same length (Makhoul, IEEE Trans. ASSP 28, 27,
// 1980). A sequence of n values is permuted: even entries forwards, then odd ones backwards. Fourier mode m of that,
// times the twiddle factor exp(-i pi m / 2n), holds the cosine modes m and n - m as its real and imaginary parts.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/device/portable.hpp"
#include "kernels/flow/poisson/modes.hpp"

namespace a2::flow {

/// A complex number for both processors. std::complex has no device code, and multiplies through a library call.
template <class Real>
struct ComplexNumber {
  Real re, im;

  A2_FORMULA ComplexNumber operator*(const ComplexNumber& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  A2_FORMULA ComplexNumber conjugate() const { return {re, -im}; }
};

/// The spectra of consecutive planes, and the twiddle factors of their rows and columns.
template <class Real>
struct TwiddledSpectra {
  Real* spectra;
  int rows;
  int columns;
  const ComplexNumber<Real>* row_twiddles;
  const ComplexNumber<Real>* column_twiddles;

  A2_FORMULA Real* at(int column, int row, int plane) const {
    return spectra + 2 * ((Index{plane} * rows + row) * columns + column);
  }
  A2_FORMULA int opposite(int row) const { return row > 0 ? rows - row : 0; }
};

/// A functor for each column of each pair of opposite rows, which turns Fourier modes into cosine modes. After its
/// twiddle, a column's two parts are real sequences a and b along the other axis, and its rows hold A + iB. Hermitian
/// symmetry separates A from B, and each then takes the row's twiddle.
template <class Real>
struct ToCosines {
  TwiddledSpectra<Real> spectra;

  A2_FORMULA void operator()(int column, int row, int plane) const {
    Real* own = spectra.at(column, row, plane);
    Real* other = spectra.at(column, spectra.opposite(row), plane);
    ComplexNumber<Real> twiddle{spectra.column_twiddles[column].re, spectra.column_twiddles[column].im};
    ComplexNumber<Real> g = ComplexNumber<Real>{own[0], own[1]} * twiddle;
    ComplexNumber<Real> h = ComplexNumber<Real>{other[0], other[1]} * twiddle;
    ComplexNumber<Real> a = ComplexNumber<Real>{(g.re + h.re) / 2, (g.im - h.im) / 2} * spectra.row_twiddles[row];
    ComplexNumber<Real> b = ComplexNumber<Real>{(g.im + h.im) / 2, (h.re - g.re) / 2} * spectra.row_twiddles[row];
    other[0] = a.im;  // First, since a row may be its own opposite.
    other[1] = b.im;
    own[0] = a.re;
    own[1] = b.re;
  }
};

/// The inverse of `ToCosines`.
template <class Real>
struct FromCosines {
  TwiddledSpectra<Real> spectra;

  A2_FORMULA void operator()(int column, int row, int plane) const {
    Real* own = spectra.at(column, row, plane);
    Real* other = spectra.at(column, spectra.opposite(row), plane);
    const Real is_pair = spectra.opposite(row) == row ? 0 : 1;
    ComplexNumber<Real> twiddle{spectra.column_twiddles[column].re, -spectra.column_twiddles[column].im};
    ComplexNumber<Real> a = ComplexNumber<Real>{own[0], is_pair * other[0]} * spectra.row_twiddles[row].conjugate();
    ComplexNumber<Real> b = ComplexNumber<Real>{own[1], is_pair * other[1]} * spectra.row_twiddles[row].conjugate();
    ComplexNumber<Real> g = ComplexNumber<Real>{a.re - b.im, a.im + b.re} * twiddle;
    ComplexNumber<Real> h = ComplexNumber<Real>{a.re + b.im, b.re - a.im} * twiddle;
    other[0] = h.re;
    other[1] = h.im;
    own[0] = g.re;
    own[1] = g.im;
  }
};

/// Turns the Fourier spectra of permuted planes into their `Modes` and back, in place. It does nothing if both axes are
/// periodic.
template <class Real>
class Cosines {
 public:
  Cosines(Device& device, const Modes& modes);

  static void count_memory(MemoryTally& tally, const Modes& modes) { const Twiddles twiddles(tally, modes); }

  void from_fourier(Real* spectra, int planes) const;
  void to_fourier(Real* spectra, int planes) const;

 private:
  struct Twiddles {
    Twiddles(Allocator& allocator, const Modes& modes);

    Buffer<ComplexNumber<Real>> of_rows;
    Buffer<ComplexNumber<Real>> of_columns;
  };

  template <class Functor>
  void run(Real* spectra, int planes) const;

  Device& device_;
  Modes modes_;
  Twiddles twiddles_;
};

}  // namespace a2::flow
