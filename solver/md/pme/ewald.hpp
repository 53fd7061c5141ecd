// Chooses the Ewald splitting parameter, the PME grid and the B-spline order for a given accuracy of the forces.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/md/atoms/bricks.hpp"

namespace a2::md {

/// The parameters of a PME sum.
struct Ewald {
  double splitting;   ///< Ewald's beta: real space has the energy q q erfc(beta r) / r, and reciprocal space the rest.
  Int3 points;        ///< The size of the PME grid, which is even along each axis.
  int order;          ///< The order of the B-splines: a charge reaches this many points along each axis.
  double error;       ///< The estimated force error of both spaces together, in the measure of `coulomb.accuracy`.
  Xyz span{1, 1, 1};  ///< The grid's period in box lengths, which is over 2 across walls.

  bool operator==(const Ewald&) const = default;
};

/// Whose costs a choice is to suit. A GPU pays more for each atom's points, and less for the grid's.
enum class EwaldCosts : std::uint8_t { of_cpu, of_gpu };

/// The cheapest parameters whose RMS force error is within `accuracy` times the force between two unit charges one
/// length unit apart. Charges are in the case's units. Throws `InputError` if no grid is fine enough.
///
/// The fourth powers matter where a few atoms have most of the charge. Without them, the charges are taken to be alike.
Ewald choose_ewald(const Box& box, double atoms, double sum_of_squared_charges, double cutoff, double accuracy,
                   std::optional<double> sum_of_fourth_powers = std::nullopt, EwaldCosts costs = EwaldCosts::of_cpu);

/// What `Ewald::error` would be for these parameters in another box.
double estimate_error(const Ewald& ewald, const Box& box, double atoms, double sum_of_squared_charges, double cutoff,
                      double sum_of_fourth_powers);

}  // namespace a2::md
