// What the tests of solids measure.
#pragma once

#include <cmath>

#include "tests/parallel/flow/simulation.hpp"

namespace a2::test {

struct Errors {
  double largest, rms;
};

/// Those of a transported field, where `exact` has a value that is not NaN.
inline Errors errors_of(Simulation& flow, int field, const std::function<double(double, double, double)>& exact) {
  const flow::Lattice points = flow::lattice_of(flow.grid(), field, flow.grid().whole());
  const std::vector<double> values = flow.transported(field);
  double largest = -HUGE_VAL;
  double squares = 0;
  double count = 0;
  auto value = values.begin();
  for (const double z : points[2]) {
    for (const double y : points[1]) {
      for (const double x : points[0]) {
        const double error = *value++ - exact(x, y, z);
        if (std::isnan(error)) continue;
        largest = std::max(largest, std::abs(error));
        squares += error * error;
        ++count;
      }
    }
  }
  return {std::abs(largest), std::sqrt(squares / count)};  // Neither is finite if no point counts.
}

inline double largest_error(Simulation& flow, int field, const std::function<double(double, double, double)>& exact) {
  return errors_of(flow, field, exact).largest;
}

/// The volume flux through the faces of u in one column.
inline double flow_rate_at(Simulation& flow, Index column) {
  const flow::Grid& grid = flow.grid();
  const std::vector<double> u = flow.transported(0);
  double rate = 0;
  for (Index row = 0; row < Index{grid.y.cells()} * grid.z.cells(); ++row)
    rate += u[row * grid.x.cells() + column] * grid.y.width(row % grid.y.cells()) * grid.z.width(row / grid.y.cells());
  return rate;
}

}  // namespace a2::test
