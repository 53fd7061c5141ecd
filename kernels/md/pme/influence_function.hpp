// PME's influence function, which takes the grid's charge to its potential mode by mode:
//
//   G(k) = (4 pi / V) exp(-k^2 / (4 splitting^2)) D(k) / k^2,     energy = sum of G |charge|^2 / 2,
//
// where D undoes the smoothing by the B-splines. In an orthogonal, periodic box all but 1 / k^2 is a product over the
// axes, so a new box needs only three short tables; general_influence.hpp serves any other. The energy and virial are
// those of Essmann et al., J. Chem. Phys. 103, 8577, 1995.
#pragma once

#include <numbers>

#include "kernels/device/combine.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "kernels/md/pme/transforms.hpp"

namespace a2::md {

/// The relative amplitude of the alias that a B-spline gives a wave of `angle` radians a cell, at `angle + 2 pi turns`.
inline double alias_amplitude(double angle, int turns, int order) {
  return std::pow(angle / (angle + 2 * std::numbers::pi * turns), order);
}

/// The factor D along one axis. It is the least-squares choice over the atoms' places in their cells, where the Ewald
/// kernel is smooth. The Nyquist wave has no direction, and is left out.
inline double spline_deconvolution(int wave, int points, int order) {
  if (2 * std::abs(wave) == points) return 0;
  if (wave == 0) return 1;
  const double angle = 2 * std::numbers::pi * wave / points;
  double power = 0;
  for (int turns = -8; turns <= 8; ++turns) power += std::pow(alias_amplitude(angle, turns, order), 2);
  return std::pow(std::sin(angle / 2) / (angle / 2), -2 * order) / (power * power);
}

/// One wave along one axis, with the part of the influence function that does not depend on the box.
struct AxisWave {
  int axis;
  int wave;  ///< The signed number of periods in the box.
  double deconvolution;
};

/// Tabulates the wavenumbers and the factors of the influence function in the present box, as a functor for each wave.
template <class Real>
struct TabulateInfluence {
  const MdControls* controls;
  double splitting;  ///< Infinite to leave the Gaussian out, for `GeneralInfluence`.
  Xyz span;          ///< The grid's period along each axis, in box lengths.
  const AxisWave* waves;
  Real* wavenumbers;
  Real* factors;

  A2_FORMULA void operator()(Index n) const {
    if (controls->displacement.is_stale) return;
    const Box& box = controls->extended.box;
    const auto [axis, wave, deconvolution] = waves[n];
    const double k = 2 * std::numbers::pi * wave / (box.length(axis) * span[axis]);
    const double constant = axis == 0 ? 4 * std::numbers::pi / (box.volume() * span[0] * span[1] * span[2]) : 1;
    wavenumbers[n] = static_cast<Real>(k);
    factors[n] = static_cast<Real>(constant * deconvolution * std::exp(-k * k / (4 * splitting * splitting)));
  }
};

/// A rank's modes after the FFT, as [z][y][x], and their influence function. Those with kx < 0 follow by symmetry.
template <class Real>
struct PmeSpectrum {
  Int3 size;
  GridMode<Real>* modes;
  std::array<const Real*, 3> wavenumbers;
  std::array<const Real*, 3> factors;

  A2_FORMULA GridMode<Real>& mode(int x, int y, int z) const { return modes[(Index{z} * size[1] + y) * size[0] + x]; }

  /// A mode's 1 / k^2, or zero at k = 0.
  A2_FORMULA Real inverse_square(int x, int y, int z) const {
    const Real kx = wavenumbers[0][x];
    const Real ky = wavenumbers[1][y];
    const Real kz = wavenumbers[2][z];
    const Real square = kx * kx + (ky * ky + kz * kz);
    return square > 0 ? 1 / square : 0;
  }

  A2_FORMULA Real influence(int x, int y, int z) const {
    return factors[0][x] * (factors[1][y] * factors[2][z]) * inverse_square(x, y, z);
  }
};

/// Multiplies by the influence function, as a functor for each mode.
template <class Real>
struct Convolve {
  PmeSpectrum<Real> spectrum;

  A2_FORMULA void operator()(int x, int y, int z) const {
    const Real influence = spectrum.influence(x, y, z);
    GridMode<Real>& mode = spectrum.mode(x, y, z);
    mode = {mode.real * influence, mode.imaginary * influence};
  }
};

/// Sums the reciprocal-space energy and virial, as a functor for each batch of modes along z, before `Convolve`. A mode
/// of energy E has the virial E (1 - 2 (1 / k^2 + 1 / (4 splitting^2)) k k).
template <class Real>
struct ReciprocalEnergy {
  static constexpr Combine how = Combine::sum;
  static constexpr int threads_per_block = 64;
  PmeSpectrum<Real> spectrum;
  const Box* box;
  double splitting;
  int batch;

  Index count() const { return Index{spectrum.size[0]} * spectrum.size[1] * ceil_div(spectrum.size[2], batch); }

  A2_FORMULA EnergyAndVirial operator()(Index n) const {
    const Int3& size = spectrum.size;
    const auto x = static_cast<int>(n % size[0]);
    const auto y = static_cast<int>(n / size[0] % size[1]);
    const auto first = static_cast<int>(n / size[0] / size[1]) * batch;
    const int end = first + batch < size[2] ? first + batch : size[2];
    const auto width2 = static_cast<Real>(1 / (4 * splitting * splitting));
    Real twice_energy = 0;
    Real of_kk = 0;  // The factor of k k in the virial, and then its moments in kz.
    Real of_kk_kz = 0;
    Real of_kk_kz2 = 0;
    for (int z = first; z < end; ++z) {
      const Real of_mode = spectrum.influence(x, y, z) * spectrum.mode(x, y, z).squared();
      const Real tension = of_mode * (spectrum.inverse_square(x, y, z) + width2);
      const Real kz = spectrum.wavenumbers[2][z];
      twice_energy += of_mode;
      of_kk -= tension;
      of_kk_kz -= tension * kz;
      of_kk_kz2 -= tension * kz * kz;
    }

    const double kx = spectrum.wavenumbers[0][x];
    const double ky = spectrum.wavenumbers[1][y];
    const double multiplicity = x == 0 ? 1 : 2;  // With the mode at -k.
    double energy = multiplicity * twice_energy / 2;
    // The mode at k = 0 is the net charge. The energy of the background that neutralises it goes as 1 / V.
    if (kx == 0 && ky == 0 && first == 0)
      energy -= 2 * std::numbers::pi * width2 * spectrum.mode(x, y, 0).squared() / box->volume();
    return {energy,
            {energy + multiplicity * of_kk * kx * kx, energy + multiplicity * of_kk * ky * ky,
             energy + multiplicity * of_kk_kz2, multiplicity * of_kk * kx * ky, multiplicity * of_kk_kz * kx,
             multiplicity * of_kk_kz * ky}};
  }
};

}  // namespace a2::md
