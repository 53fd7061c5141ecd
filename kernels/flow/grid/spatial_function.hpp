// Given functions of position, and their values on the grid.
#pragma once

#include <functional>

#include "base/xyz.hpp"
#include "kernels/flow/grid/field.hpp"
#include "kernels/flow/grid/grid.hpp"

namespace a2::flow {

struct SpatialFunction {
  /// The value at a position. Throws `InputError` if it is not finite.
  std::function<double(const Xyz&)> at = [](const Xyz& /*place*/) { return 0.0; };
  std::array<bool, 3> varies_along{};

  bool is_uniform() const { return varies_along == std::array<bool, 3>{}; }
  bool is_zero() const { return is_uniform() && at({}) == 0; }
};

/// The points that have every combination of these coordinates.
using Lattice = std::array<std::vector<double>, 3>;

/// Stands for any field that lies at the cells' centres.
inline constexpr int at_centres = -1;

/// Where a field lies in a subdomain: 0 to 2 are the components of the velocity, and any other is at the centres.
Lattice lattice_of(const Grid& grid, int field, const Subdomain& part);

/// Where a field's values lie on one face of the domain, beside a subdomain.
Lattice lattice_on_face(const Grid& grid, int field, const Subdomain& part, int axis, int side);

/// Values on a lattice, with x fastest. An axis along which they cannot differ takes no room: its stride is zero.
struct Table {
  std::vector<double> values;
  std::array<Index, 3> strides;

  template <class Real>
  std::vector<Real> values_as() const {
    return {values.begin(), values.end()};
  }
};

/// Evaluates a function on a lattice. The axes `in_full` are stored even if it does not vary along them.
Table tabulate(const SpatialFunction& function, Lattice lattice, std::array<bool, 3> in_full = {});

struct Extremes {
  double least;
  double most;

  double farthest_from(double value) const { return std::max(most - value, value - least); }
  void widen(const Extremes& other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
};

/// The indices of point n of a sequence that covers a lattice evenly, and samples no wave only at its nodes.
std::array<Index, 3> scattered_place(const Lattice& lattice, int n);
inline constexpr int scattered_samples = 4000;

/// A function's extremes among the scattered samples, which take as little time on any grid.
Extremes estimate_extremes(const SpatialFunction& function, const Lattice& lattice);

/// The largest difference of each component of a vector function from `origin`, among the scattered samples.
Vector estimate_largest_components(const std::array<SpatialFunction, 3>& field, const Lattice& lattice,
                                   const Vector& origin = {});

}  // namespace a2::flow
