// PME's influence function in a tilted box or between walls, and its counterparts for each atom's virial.
//
// Between walls, the grid's period L is over twice their distance, and Coulomb's law is cut off at L / 2 across them
// (Ismail-Beigi, Phys. Rev. B 73, 233103, 2006). No image across the walls then acts, whatever the slab's dipole or
// charge. That multiplies G(k) by 1 - (-1)^n exp(-q L / 2), for a mode with n waves across and the wavenumber q along.
#pragma once

#include "kernels/md/pme/influence_function.hpp"

namespace a2::md {

template <class Real>
struct GeneralInfluence {
  static constexpr int no_walls = -1;

  /// The factors of a mode's squared charge, over two, in the energy and the virial.
  struct Weights {
    Real energy;
    Tensor<Real> virial;
  };

  PmeSpectrum<Real> spectrum;  ///< Its factors lack the Gaussian.
  const Box* box;
  Real width2;    ///< 1 / (4 splitting^2)
  int first_row;  ///< The index along y of the spectrum's first row.
  int wall_axis;
  Real half_period;  ///< L / 2

  A2_FORMULA Weights operator()(int x, int y, int z) const {
    const Xyz exact =
        box->gradient_from({spectrum.wavenumbers[0][x], spectrum.wavenumbers[1][y], spectrum.wavenumbers[2][z]});
    const std::array k{static_cast<Real>(exact[0]), static_cast<Real>(exact[1]), static_cast<Real>(exact[2])};
    const Real k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
    const Real factor = spectrum.factors[0][x] * spectrum.factors[1][y] * spectrum.factors[2][z];
    if (k2 == 0) return of_net_charge(factor);

    const Real periodic = factor * std::exp(-k2 * width2) / k2;
    Real along = 0;  // The wavenumber along the walls.
    Real of_images = 0;
    if (wall_axis != no_walls) {
      for (int axis = 0; axis < 3; ++axis) along += axis == wall_axis ? 0 : k[axis] * k[axis];
      along = std::sqrt(along);
      const int across = wall_axis == 0 ? x : (wall_axis == 1 ? first_row + y : z);
      of_images = (across % 2 == 0 ? periodic : -periodic) * std::exp(-along * half_period);
    }
    const Real energy = periodic - of_images;
    const Real of_cut = along > 0 ? of_images * half_period / along : 0;
    Weights weights{energy, outer_product(of_cut - 2 * energy * (1 / k2 + width2), k[0], k[1], k[2])};
    for (int axis = 0; axis < 3; ++axis) weights.virial[axis] += energy - (axis == wall_axis ? of_cut * k2 : 0);
    return weights;
  }

 private:
  /// A periodic box has a background that neutralises the charge, and a slab has none.
  A2_FORMULA Weights of_net_charge(Real factor) const {
    const Real energy = -factor * (wall_axis == no_walls ? width2 : half_period * half_period / 2);
    Weights weights{energy, {}};
    for (int axis = 0; axis < 3; ++axis) weights.virial[axis] = axis == wall_axis ? -energy : energy;
    return weights;
  }
};

/// Multiplies by the influence function or by its counterpart for the virial, as a functor for each mode.
template <class Real>
struct ConvolveInGeneral {
  static constexpr int for_energy = -1;

  GeneralInfluence<Real> influence;
  int component;

  A2_FORMULA void operator()(int x, int y, int z) const {
    const auto weights = influence(x, y, z);
    Real factor = weights.energy;
    for (int c = 0; c < 6; ++c) factor = c == component ? weights.virial[c] : factor;
    GridMode<Real>& mode = influence.spectrum.mode(x, y, z);
    mode = {mode.real * factor, mode.imaginary * factor};
  }
};

/// Sums the reciprocal-space energy and virial, as a functor for each mode, before `ConvolveInGeneral`.
template <class Real>
struct ReciprocalEnergyInGeneral {
  static constexpr Combine how = Combine::sum;

  GeneralInfluence<Real> influence;

  Index count() const {
    return Index{influence.spectrum.size[0]} * influence.spectrum.size[1] * influence.spectrum.size[2];
  }

  A2_FORMULA EnergyAndVirial operator()(Index n) const {
    const Int3& size = influence.spectrum.size;
    const auto x = static_cast<int>(n % size[0]);
    const auto weights = influence(x, static_cast<int>(n / size[0] % size[1]), static_cast<int>(n / size[0] / size[1]));
    const double share = (x == 0 ? 0.5 : 1) * influence.spectrum.modes[n].squared();  // With the mode at -k.
    EnergyAndVirial sums{share * weights.energy, {}};
    for (int c = 0; c < 6; ++c) sums.virial[c] = share * weights.virial[c];
    return sums;
  }
};

}  // namespace a2::md
