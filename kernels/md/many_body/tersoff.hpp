// Tersoff's bond-order potential (Phys. Rev. B 37, 6991, 1988; 39, 5566, 1989), with LAMMPS's parameters:
//
//   site energy   1/2 sum_j f(r_ij) (A exp(-lambda1 r_ij) - b_ij B exp(-lambda2 r_ij))
//   bond order    b_ij = (1 + (beta zeta_ij)^n)^(-1/2n)
//   zeta_ij       sum_k f(r_ik) g(theta_ijk) exp((lambda3 (r_ij - r_ik))^m)
//   g(theta)      gamma (1 + c^2 / d^2 - c^2 / (d^2 + (cos theta - cos theta0)^2))
//
// f falls from 1 to 0 as a half sine wave between R - D and R + D.
#pragma once

#include <numbers>

#include "kernels/md/many_body/bond.hpp"

namespace a2::md {

struct TersoffPair {
  double a, lambda1, b, lambda2, log_beta, n, r, inverse_d;
};

struct TersoffTriplet {
  double gamma, c2_over_d2, d2, cos_theta0;
  double linear, cubic;  ///< The exponent's coefficients: lambda3 if m is 1, and its cube if m is 3.
  double r, inverse_d;
};

template <class Real>
struct Tersoff {
  ParameterTable<Real, TersoffPair> pairs;
  ParameterTable<Real, TersoffTriplet> triplets;

  /// The bond's energy at its present bond order. It keeps that energy's derivative with respect to zeta.
  template <class V>
  A2_FORMULA ValueAndSlope<V> two_body(V centre, Bond<V>* bonds, int count, int j) const {
    Bond<V>& bond = bonds[j];
    V zeta = Real{1e-30F};  // A lone bond's logarithm must be finite.
    for (int k = 0; k < count; ++k) {
      if (k != j) zeta = zeta + part_of_zeta(centre, bond, bonds[k]).value;
    }
    auto [a, lambda1, b, lambda2, log_beta, n, r, inverse_d] = pairs(centre, bond.type);

    // (beta zeta)^n would overflow a float, so this takes whichever of it and its reciprocal is the smaller.
    const V log_power = n * (log_beta + logarithm(zeta));
    const V small = exponential(smaller(log_power, -log_power));
    const V log_sum = either(log_power < V(0), V(0), log_power) + logarithm(V(1) + small);
    const V order = exponential(V(-0.5) * log_sum * reciprocal(n));
    const V slope_of_order =
        V(-0.5) * order * either(log_power < V(0), small, V(1)) * reciprocal((V(1) + small) * zeta);

    auto [f, slope_of_f] = cutoff_function(bond.length, r, inverse_d);
    const V repulsion = V(0.5) * a * exponential(-lambda1 * bond.length);
    const V attraction = V(0.5) * b * exponential(-lambda2 * bond.length);
    const V uncut = repulsion - order * attraction;
    bond.kept[0] = -f * attraction * slope_of_order;
    return {f * uncut, slope_of_f * uncut + f * (lambda2 * order * attraction - lambda1 * repulsion)};
  }

  /// Each bond is in the other's zeta. All of the energy is in `two_body`.
  template <class V>
  A2_FORMULA ThreeBody<V> three_body(V centre, const Bond<V>& own, const Bond<V>& other) const {
    PartOfZeta<V> in_own = part_of_zeta(centre, own, other);
    PartOfZeta<V> in_other = part_of_zeta(centre, other, own);
    return {V(0), own.kept[0] * in_own.by_ij + other.kept[0] * in_other.by_ik,
            own.kept[0] * in_own.by_cosine + other.kept[0] * in_other.by_cosine};
  }

 private:
  /// A term of zeta_ij, and its derivatives with respect to the two lengths and the cosine.
  template <class V>
  struct PartOfZeta {
    V value, by_ij, by_ik, by_cosine;
  };

  template <class V>
  A2_FORMULA PartOfZeta<V> part_of_zeta(V centre, const Bond<V>& ij, const Bond<V>& ik) const {
    auto [gamma, c2_over_d2, d2, cos_theta0, linear, cubic, r, inverse_d] = triplets(centre, ij.type, ik.type);
    auto [f, slope_of_f] = cutoff_function(ik.length, r, inverse_d);

    // c^2 / d^2 can be 4e7, so g is written without the difference.
    const V deviation = ij.cosine_with(ik) - cos_theta0;
    const V inverse_sum = reciprocal(d2 + deviation * deviation);
    const V common = gamma * c2_over_d2 * deviation * inverse_sum;
    const V g = gamma + common * deviation;

    constexpr Real largest_exponent = 60;  // The bond order is next to zero by then.
    const V excess = ij.length - ik.length;
    const V weight = exponential(smaller(excess * (linear + cubic * excess * excess), V(largest_exponent)));
    const V value = f * g * weight;
    const V by_ij = value * (linear + V(3) * cubic * excess * excess);
    return {value, by_ij, slope_of_f * g * weight - by_ij, f * weight * V(2) * common * d2 * inverse_sum};
  }

  /// f(r), by the sine's Taylor series, which reaches round-off within a quarter wave.
  template <class V>
  A2_FORMULA static ValueAndSlope<V> cutoff_function(V length, V r, V inverse_d) {
    constexpr int terms = sizeof(Real) == sizeof(float) ? 6 : 10;
    constexpr Real quarter_wave = std::numbers::pi_v<Real> / 2;
    const V across = (length - r) * inverse_d;
    const V angle = quarter_wave * across;
    const V squared = angle * angle;
    V sine = Real{1};
    V cosine = Real{1};
    A2_UNROLLED
    for (int n = 2 * terms; n > 0; n -= 2) {
      sine = V(1) - squared * sine * (Real{1} / static_cast<Real>(n * (n + 1)));
      cosine = V(1) - squared * cosine * (Real{1} / static_cast<Real>(n * (n - 1)));
    }
    const auto is_falling = across * across < V(1);
    return {either(is_falling, V(0.5) - V(0.5) * angle * sine, either(across < V(0), V(1), V(0))),
            either(is_falling, -quarter_wave / 2 * inverse_d * cosine, V(0))};
  }
};

}  // namespace a2::md
