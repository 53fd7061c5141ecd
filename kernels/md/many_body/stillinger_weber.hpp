// The potential of Stillinger and Weber (Phys. Rev. B 31, 5262, 1985), with LAMMPS's parameters for several elements:
//
//   pairs      A epsilon (B (sigma / r)^p - (sigma / r)^q) exp(sigma / (r - a sigma))
//   triplets   lambda epsilon (cos theta - cos theta0)^2 g(r_ij) g(r_ik),   g(r) = exp(gamma sigma / (r - a sigma))
#pragma once

#include "kernels/md/many_body/bond.hpp"

namespace a2::md {

struct StillingerWeberPair {
  double a_epsilon, b, p, q, sigma, a_sigma, gamma_sigma;
  double cutoff;  ///< At most `a_sigma`.
};

struct StillingerWeberTriplet {
  double lambda_epsilon, cos_theta0;
  std::array<double, 2> unused{};
};

template <class Real>
struct StillingerWeber {
  ParameterTable<Real, StillingerWeberPair> pairs;
  ParameterTable<Real, StillingerWeberTriplet> triplets;

  /// Half of the pair's energy, since the neighbour's site has the rest. It keeps g(r) and its slope.
  template <class V>
  A2_FORMULA ValueAndSlope<V> two_body(V centre, Bond<V>* bonds, int /*count*/, int j) const {
    Bond<V>& bond = bonds[j];
    auto [a_epsilon, b, p, q, sigma, a_sigma, gamma_sigma, cutoff] = pairs(centre, bond.type);
    const auto is_in_range = bond.length < cutoff;
    const auto in_range = [&](V value) { return either(is_in_range, value, V(0)); };

    const V inverse_gap = reciprocal(either(is_in_range, bond.length - a_sigma, V(-1)));
    const V g = in_range(exponential(gamma_sigma * inverse_gap));
    bond.kept = {g, -g * gamma_sigma * inverse_gap * inverse_gap};

    const V log_ratio = logarithm(sigma * bond.inverse_length);
    const V repulsion = b * exponential(p * log_ratio);
    const V attraction = exponential(q * log_ratio);
    const V scale = V(0.5) * a_epsilon * exponential(sigma * inverse_gap);
    const V energy = scale * (repulsion - attraction);
    return {in_range(energy), in_range(scale * (q * attraction - p * repulsion) * bond.inverse_length -
                                       energy * sigma * inverse_gap * inverse_gap)};
  }

  template <class V>
  A2_FORMULA ThreeBody<V> three_body(V centre, const Bond<V>& own, const Bond<V>& other) const {
    std::array row = triplets(centre, own.type, other.type);
    auto [g, slope_of_g] = own.kept;
    const V deviation = own.cosine_with(other) - row[1];
    const V common = row[0] * deviation * other.kept[0];
    return {V(0.5) * common * deviation * g, common * deviation * slope_of_g, V(2) * common * g};
  }
};

}  // namespace a2::md
