// Upper triangular matrices: a triclinic box's edges, and the deformations that keep its first edge along x and its
// second in the x-y plane.
#pragma once

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// The names of a `Tensor`'s components, which are an `UpperTriangular`'s too.
inline constexpr std::array component_names{"xx", "yy", "zz", "xy", "xz", "yz"};

struct UpperTriangular {
  Xyz diagonal;
  Xyz shear;  ///< The entries xy, xz and yz.

  friend bool operator==(const UpperTriangular&, const UpperTriangular&) = default;

  A2_FORMULA static UpperTriangular identity() { return {{1, 1, 1}, {}}; }

  A2_FORMULA double& operator[](int component) { return component < 3 ? diagonal[component] : shear[component - 3]; }
  A2_FORMULA double operator[](int component) const {
    return component < 3 ? diagonal[component] : shear[component - 3];
  }

  A2_FORMULA bool is_diagonal() const { return shear[0] == 0 && shear[1] == 0 && shear[2] == 0; }

  A2_FORMULA UpperTriangular minus_identity() const { return {diagonal - Xyz{1, 1, 1}, shear}; }

  /// An upper bound on the 2-norm of the symmetric part of the entries off the diagonal.
  A2_FORMULA double shear_bound() const {
    return 0.58 * (std::fabs(shear[0]) + std::fabs(shear[1]) + std::fabs(shear[2]));
  }
};

A2_FORMULA Xyz operator*(const UpperTriangular& m, const Xyz& v) {
  return {m.diagonal[0] * v[0] + (m.shear[0] * v[1] + m.shear[1] * v[2]), m.diagonal[1] * v[1] + m.shear[2] * v[2],
          m.diagonal[2] * v[2]};
}

A2_FORMULA UpperTriangular operator*(const UpperTriangular& a, const UpperTriangular& b) {
  const Xyz second = a * Xyz{b.shear[0], b.diagonal[1], 0};
  const Xyz third = a * Xyz{b.shear[1], b.shear[2], b.diagonal[2]};
  return {{a.diagonal[0] * b.diagonal[0], second[1], third[2]}, {second[0], third[0], third[1]}};
}

/// The product of `a` and the inverse of `b`: the deformation that takes the edges `b` to the edges `a`.
A2_FORMULA UpperTriangular operator/(const UpperTriangular& a, const UpperTriangular& b) {
  const Xyz diagonal{a.diagonal[0] / b.diagonal[0], a.diagonal[1] / b.diagonal[1], a.diagonal[2] / b.diagonal[2]};
  if (a.is_diagonal() && b.is_diagonal()) return {diagonal, {}};
  const double xy = (a.shear[0] - diagonal[0] * b.shear[0]) / b.diagonal[1];
  return {diagonal,
          {xy, (a.shear[1] - diagonal[0] * b.shear[1] - xy * b.shear[2]) / b.diagonal[2],
           (a.shear[2] - diagonal[1] * b.shear[2]) / b.diagonal[2]}};
}

/// The exponential of a velocity gradient over a short time: exact on the diagonal, and of second order off it.
A2_FORMULA UpperTriangular exponential_of(const UpperTriangular& rate, double time) {
  const Xyz grown{std::exp(rate.diagonal[0] * time), std::exp(rate.diagonal[1] * time),
                  std::exp(rate.diagonal[2] * time)};
  const Xyz shear = time * rate.shear;
  return {grown,
          {shear[0] * (grown[0] + grown[1]) / 2, (shear[1] * (grown[0] + grown[2]) + shear[0] * shear[2]) / 2,
           shear[2] * (grown[1] + grown[2]) / 2}};
}

/// The sum of v v once each v has been multiplied by `m`.
A2_FORMULA Tensor<double> transformed(const Tensor<double>& sum, const UpperTriangular& m) {
  const Xyz first = m * Xyz{sum[0], sum[3], sum[4]};
  const Xyz second = m * Xyz{sum[3], sum[1], sum[5]};
  const Xyz third = m * Xyz{sum[4], sum[5], sum[2]};
  const Xyz with_x = m * Xyz{first[0], second[0], third[0]};
  const Xyz with_y = m * Xyz{first[1], second[1], third[1]};
  return {with_x[0], with_y[1], m.diagonal[2] * third[2], with_x[1], with_x[2], with_y[2]};
}

}  // namespace a2::md
