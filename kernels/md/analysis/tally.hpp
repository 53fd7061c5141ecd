// Each atom's share of the potential energy and of the virial, for per-atom output, profiles and the heat current.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// How a term of three atoms or more is shared among them. Both ways add up to the same totals.
enum class Partition : std::uint8_t {
  equal,  ///< In equal parts, as LAMMPS's pe/atom and stress/atom have it.
  /// So that the virial times the velocity is the energy's flux (Fan et al., Phys. Rev. B 92, 094301, 2015; Surblys et
  /// al., Phys. Rev. E 99, 051301, 2019). That virial is not symmetric.
  for_heat,
};

/// An energy, and then a virial by rows: entry (a, b) sums the arm along a times the force along b.
template <class V>
using TallyOf = std::array<V, 10>;
using Tally = TallyOf<double>;

struct TallyRequest {
  Partition partition;
  Tally* tallies;  ///< One for each of this rank's atoms, to be added to.
};

template <class V>
A2_FORMULA TallyOf<V> tally_of(V energy, const std::array<V, 3>& arm, const std::array<V, 3>& force) {
  TallyOf<V> tally{energy};
  A2_UNROLLED
  for (int n = 0; n < 9; ++n) tally[1 + n] = arm[n / 3] * force[n % 3];
  return tally;
}

template <class Sum, class Part, class Weight, std::size_t size>
A2_FORMULA void add_weighted(std::array<Sum, size>& sum, Weight weight, const std::array<Part, size>& part) {
  A2_UNROLLED
  for (std::size_t n = 0; n < size; ++n) sum[n] = sum[n] + weight * part[n];
}

A2_FORMULA double energy_in(const Tally& tally) { return tally[0]; }
A2_FORMULA Xyz virial_row(const Tally& tally, int axis) {
  return {tally[1 + 3 * axis], tally[2 + 3 * axis], tally[3 + 3 * axis]};
}

/// The virial of a tally of `Partition::equal`.
A2_FORMULA Tensor<double> virial_in(const Tally& tally) {
  return {tally[1], tally[5], tally[9], tally[2], tally[3], tally[6]};
}

/// The tally of an energy and a symmetric virial.
A2_FORMULA Tally tally_of(double energy, const Tensor<double>& virial) {
  const auto [xx, yy, zz, xy, xz, yz] = virial;
  return {energy, xx, xy, xz, xy, yy, yz, xz, yz, zz};
}

/// One atom's share of a term of `count` atoms, given all their positions and forces.
template <std::size_t size>
A2_FORMULA Tally share_of_term(Partition partition, double energy, const std::array<Xyz, size>& positions,
                               const std::array<Xyz, size>& forces, int count, int own) {
  const double part = 1.0 / count;
  Xyz centroid{};
  for (int n = 0; n < count; ++n) centroid = centroid + part * positions[n];
  if (partition == Partition::for_heat) return tally_of(part * energy, positions[own] - centroid, forces[own]);
  Tally share{part * energy};
  for (int n = 0; n < count; ++n) add_weighted(share, part, tally_of(0.0, positions[n] - centroid, forces[n]));
  return share;
}

}  // namespace a2::md
