// Complex arithmetic for both processors, and the transform of two real sequences as one complex one.
#pragma once

#include "kernels/device/portable.hpp"

namespace a2::fft {

/// A complex number, whose parts may be vectors. std::complex has no device code, and multiplies through a library
/// call.
template <class Number>
struct ComplexNumber {
  Number re, im;

  A2_FORMULA ComplexNumber operator+(const ComplexNumber& other) const { return {re + other.re, im + other.im}; }
  A2_FORMULA ComplexNumber operator-(const ComplexNumber& other) const { return {re - other.re, im - other.im}; }
  A2_FORMULA ComplexNumber operator*(const Number& factor) const { return {re * factor, im * factor}; }
  A2_FORMULA ComplexNumber operator*(const ComplexNumber& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  A2_FORMULA ComplexNumber conjugate() const { return {re, -im}; }
  A2_FORMULA ComplexNumber plus_i_times(const ComplexNumber& other) const { return {re - other.im, im + other.re}; }
  A2_FORMULA ComplexNumber minus_i_times(const ComplexNumber& other) const { return {re + other.im, im - other.re}; }
};

template <class Number>
struct ComplexPair {
  ComplexNumber<Number> first, second;
};

/// The transforms A(m) and B(m) of two real sequences, from Z(m) and Z(-m), where Z = A + iB. By Hermitian symmetry,
/// A(m) = (Z(m) + conj Z(-m)) / 2, and B(m) = (Z(m) - conj Z(-m)) / 2i.
template <class Number>
A2_FORMULA ComplexPair<Number> separate_real_pair(ComplexPair<Number> modes) {
  auto& [z, opposite] = modes;
  Number half(0.5);
  return {{(z.re + opposite.re) * half, (z.im - opposite.im) * half},
          {(z.im + opposite.im) * half, (opposite.re - z.re) * half}};
}

/// The inverse of `separate_real_pair`: Z(m) = A(m) + iB(m), and Z(-m) = conj A(m) + i conj B(m).
template <class Number>
A2_FORMULA ComplexPair<Number> join_real_pair(ComplexPair<Number> transforms) {
  auto& [a, b] = transforms;
  return {a.plus_i_times(b), {a.re + b.im, b.re - a.im}};
}

}  // namespace a2::fft
