// The error estimates are for charges at random places. Each of the others adds its own error to an atom's force, so
//
//   mean square error = (mean q^2) (q^2 per volume) (integral over separations of a unit pair's squared error),
//
// to which the PME grid adds the force of each charge on itself.
#include "solver/md/pme/ewald.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "kernels/md/pme/b_splines.hpp"
#include "kernels/md/pme/influence_function.hpp"

namespace a2::md {
namespace {

using std::numbers::pi;

/// The estimate aims at this share of the accuracy, since one configuration's error scatters about it.
constexpr double aim = 0.9;

/// Real space's share of the squared error. It is the smaller, since that error falls faster with the splitting
/// parameter than the grid's rises.
constexpr double real_space_share = 0.25;

constexpr int most_points = 1 << 13;

double square(double x) { return x * x; }

/// The squared error of real space for unit charges: the integral of the squared force that the cutoff leaves out.
double real_space_error(double splitting, double cutoff) {
  constexpr int steps = 400;
  const double dr = 3 / splitting / steps;
  double integral = 0;
  for (int step = 0; step < steps; ++step) {
    const double r = cutoff + (step + 0.5) * dr;
    const double x = splitting * r;
    integral += 4 * pi * dr * square((std::erfc(x) + 2 / std::sqrt(pi) * x * std::exp(-x * x)) / r);
  }
  return integral;
}

/// The smallest splitting parameter whose `real_space_error` is within `allowed`, by bisection.
double least_splitting(double cutoff, double allowed) {
  double low = 1.5 / cutoff;
  double high = 8 / cutoff;
  for (int halving = 0; halving < 24; ++halving) {
    const double middle = (low + high) / 2;
    (real_space_error(middle, cutoff) > allowed ? low : high) = middle;
  }
  return high;
}

/// The factors that take the squared errors of unit charges to those of the system.
struct ChargeMoments {
  double of_pairs;           ///< The mean q^2 times the q^2 per volume, for the force between two charges.
  double mean_fourth_power;  ///< The mean q^4, for a charge's force on itself.
};

ChargeMoments charge_moments(const Box& box, double atoms, double squares, std::optional<double> fourth_powers) {
  const double mean_square = squares / atoms;
  return {mean_square * squares / box.volume(), fourth_powers ? *fourth_powers / atoms : 2 * square(mean_square)};
}

/// The squared error of reciprocal space. To leading order it is a sum over the axes, each with its own aliases.
class ReciprocalError {
 public:
  ReciprocalError(const Box& box, double splitting, ChargeMoments charges) : length_(box.lengths()), charges_(charges) {
    for (int axis = 0; axis < 3; ++axis) planes_[axis] = sample_waves(box.width(axis), splitting);
    for (WavePlane& z : planes_[2]) {
      for (WavePlane& y : planes_[1]) {
        for (WavePlane& x : planes_[0]) {
          const double k2 = square(x.k) + square(y.k) + square(z.k);
          if (k2 == 0) continue;
          const double kernel = 4 * pi * x.gaussian * y.gaussian * z.gaussian / k2;
          const double weight = x.waves * y.waves * z.waves / box.volume();
          for (WavePlane* plane : {&x, &y, &z}) {
            plane->kernel += weight * kernel;
            plane->kernel2 += weight * square(kernel);
            plane->force2 += weight * square(kernel) * k2;
          }
        }
      }
    }
  }

  /// One axis's part of the squared error, from truncation, aliasing and the self force.
  double along(int axis, int points, int order) const {
    const double turn = 2 * pi * points / length_[axis];
    double of_pair = 0;
    double self_force = 0;  // Its amplitude, as the charge crosses a cell.
    for (const WavePlane& plane : planes_[axis]) {
      const double angle = 2 * pi * plane.k / turn;
      if (angle > pi * (1 - 1e-9)) {
        of_pair += plane.force2;
        continue;
      }
      for (const int turns : {-2, -1, 1, 2}) {
        // Either the source has the alias, or the target does and feels the alias's steeper slope.
        const double alias = alias_amplitude(angle, turns, order);
        const double steeper = square(plane.k + turns * turn) - square(plane.k);
        of_pair += square(alias) * (2 * plane.force2 + steeper * plane.kernel2);
        if (std::abs(turns) == 1) self_force += turn * alias * plane.kernel;
      }
    }
    return charges_.of_pairs * of_pair + charges_.mean_fourth_power * square(self_force) / 2;
  }

 private:
  /// The modes with one wavenumber along an axis, and sums over them.
  struct WavePlane {
    double k;
    double waves;  ///< How many planes of modes this one stands for.
    double gaussian;
    double kernel = 0, kernel2 = 0, force2 = 0;
  };

  /// Samples the waves along an axis: all those of a small box, or a few dozen that resolve the Gaussian.
  static std::vector<WavePlane> sample_waves(double length, double splitting) {
    const double stride = std::max(1.0, std::floor(0.3 * splitting * length / (2 * pi)));
    const double dk = stride * 2 * pi / length;
    std::vector<WavePlane> planes;
    for (int n = 0; n * dk < 12 * splitting; ++n)
      planes.push_back({n * dk, n == 0 ? stride : 2 * stride, std::exp(-square(n * dk / (2 * splitting)))});
    return planes;
  }

  Xyz length_;
  ChargeMoments charges_;
  std::array<std::vector<WavePlane>, 3> planes_;
};

/// Whether FFTW and cuFFT are quick at this size: it has small prime factors, and enough twos.
bool suits_fft(int points) {
  if (points % (points < 32 ? 4 : 8) != 0) return false;
  if (points % 7 == 0) points /= 7;
  for (const int factor : {2, 3, 5}) {
    while (points % factor == 0) points /= factor;
  }
  return points == 1;
}

/// PME's cost in nanoseconds, in mixed precision: measured on a CPU core, and modelled on an A100. There an atom costs
/// the sectors that its atomic sums touch and the rows that it reads, and a point its passes and its trips over NVLink.
double cost_of(const Ewald& ewald, double atoms, EwaldCosts costs) {
  const double rows = square(ewald.order);
  const double points = static_cast<double>(ewald.points[0]) * ewald.points[1] * ewald.points[2];
  const int lanes = spline_lanes(ewald.order);
  if (costs == EwaldCosts::of_cpu) return atoms * (10 + 0.15 * rows * std::max(8, lanes)) + 6 * points;
  return atoms * rows * (0.018 * (ewald.order + 7) / 8 + 0.001 * lanes) + 0.12 * points;
}

/// The coarsest grid for this order, if any will do, with its squared error. Each axis may use what the last one left.
std::optional<Ewald> coarsest_grid(const ReciprocalError& error, double splitting, int order, double allowed) {
  Ewald ewald{splitting, {}, order, 0};
  for (int axis = 0; axis < 3; ++axis) {
    int& points = ewald.points[axis] = 8;
    while (!suits_fft(points) || error.along(axis, points, order) > (allowed - ewald.error) / (3 - axis)) {
      if (++points > most_points) return std::nullopt;
    }
    ewald.error += error.along(axis, points, order);
  }
  return ewald;
}

}  // namespace

Ewald choose_ewald(const Box& box, double atoms, double sum_of_squared_charges, double cutoff, double accuracy,
                   std::optional<double> sum_of_fourth_powers, EwaldCosts costs) {
  const ChargeMoments charges = charge_moments(box, atoms, sum_of_squared_charges, sum_of_fourth_powers);
  const double allowed = square(aim * accuracy);
  const double splitting = least_splitting(cutoff, real_space_share * allowed / charges.of_pairs);
  const double real_space = charges.of_pairs * real_space_error(splitting, cutoff);
  const ReciprocalError error(box, splitting, charges);

  std::optional<Ewald> best;
  for (const int order : spline_orders) {
    const std::optional<Ewald> candidate = coarsest_grid(error, splitting, order, allowed - real_space);
    if (candidate && (!best || cost_of(*candidate, atoms, costs) < cost_of(*best, atoms, costs))) best = candidate;
  }
  if (!best) {
    throw InputError(fmt::format(
        "it needs a PME grid of more than {} points along the box. Ask for less, or lengthen the cutoff", most_points));
  }
  best->error = std::sqrt(best->error + real_space);
  return *best;
}

double estimate_error(const Ewald& ewald, const Box& box, double atoms, double sum_of_squared_charges, double cutoff,
                      double sum_of_fourth_powers) {
  const ChargeMoments charges = charge_moments(box, atoms, sum_of_squared_charges, sum_of_fourth_powers);
  const ReciprocalError reciprocal(box, ewald.splitting, charges);
  double squared = charges.of_pairs * real_space_error(ewald.splitting, cutoff);
  for (int axis = 0; axis < 3; ++axis) squared += reciprocal.along(axis, ewald.points[axis], ewald.order);
  return std::sqrt(squared);
}

}  // namespace a2::md
