#include "solver/md/case/forces/force_spline.hpp"

#include <algorithm>

namespace a2::md {
namespace {

/// The slopes that give a cubic spline a continuous curvature, by the Thomas algorithm.
std::vector<double> spline_slopes(const io::PairTable& table) {
  const std::vector<double>& r = table.distances;
  const std::size_t last = r.size() - 1;
  const auto secant = [&](std::size_t n) { return (table.forces[n + 1] - table.forces[n]) / (r[n + 1] - r[n]); };
  const auto [at_start, at_end] = table.slopes_of_force.value_or(std::array{secant(0), secant(last - 1)});
  std::vector<double> slopes(r.size(), at_start);
  std::vector<double> upper(r.size());
  for (std::size_t n = 1; n < last; ++n) {
    const double before = r[n] - r[n - 1];
    const double after = r[n + 1] - r[n];
    const double pivot = 2 * (before + after) - after * upper[n - 1];
    upper[n] = before / pivot;
    slopes[n] = (3 * (after * secant(n - 1) + before * secant(n)) - after * slopes[n - 1]) / pivot;
  }
  slopes[last] = at_end;
  for (std::size_t n = last - 1; n > 0; --n) slopes[n] -= upper[n] * slopes[n + 1];
  return slopes;
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

/// The integral runs inwards, since the steep rows are the least exact. Its constant is a median, since the last row of
/// a table that LAMMPS has written is zero.
ForceSpline::ForceSpline(const io::PairTable& table)
    : table_(table), slopes_(spline_slopes(table)), energies_(slopes_.size()) {
  for (std::size_t n = energies_.size() - 1; n > 0; --n)
    energies_[n - 1] = energies_[n] + work_from(n - 1, table.distances[n]).value;
  std::vector<double> offsets;
  for (std::size_t n = energies_.size() / 2; n < energies_.size(); ++n)
    offsets.push_back(table.energies[n] - energies_[n]);
  const double offset = median_of(offsets);
  for (double& energy : energies_) energy += offset;
}

ValueAndSlope<double> ForceSpline::work_from(std::size_t n, double r) const {
  const double width = table_.distances[n + 1] - table_.distances[n];
  const std::array force =
      hermite_cubic({table_.forces[n], slopes_[n] * width}, {table_.forces[n + 1], slopes_[n + 1] * width}).numbers;
  const double t = (r - table_.distances[n]) / width;
  const double mean_force = cubic_at<double>({force[0], force[1] / 2, force[2] / 3, force[3] / 4}, t).value;
  return {mean_force * t * width, cubic_at(force, t).value};
}

ValueAndSlope<double> ForceSpline::operator()(double r) const {
  const std::vector<double>& rows = table_.distances;
  const std::size_t n = std::upper_bound(rows.begin() + 1, rows.end() - 1, r) - rows.begin() - 1;
  const auto [work, force] = work_from(n, r);
  return {energies_[n] - work, -force};
}

/// A row may be off by a share of the energies from there outwards, by the round-off of a table of few digits, and by
/// the error of the trapezium rule, which some tables are made with. The spline is least sure of the first two rows,
/// and LAMMPS writes zeros for the last, so those are left out.
std::optional<double> ForceSpline::outermost_disagreement() const {
  constexpr double tolerance = 0.02;
  std::vector<double> sizes(table_.energies.size());
  std::ranges::transform(table_.energies, sizes.begin(), [](double energy) { return std::abs(energy); });
  const double round_off = std::max(median_of(sizes), -0.1 * std::ranges::min(table_.energies));
  double outer_size = 0;
  double by_trapezia = energies_[energies_.size() - 2];
  for (std::size_t n = energies_.size() - 2; n > 1; --n) {
    outer_size = std::max({outer_size, sizes[n], std::abs(table_.energies[n - 1])});
    const double allowed = tolerance * (outer_size + round_off) + std::abs(by_trapezia - energies_[n]);
    if (std::abs(energies_[n] - table_.energies[n]) > allowed) return table_.distances[n];
    by_trapezia += (table_.forces[n - 1] + table_.forces[n]) / 2 * (table_.distances[n] - table_.distances[n - 1]);
  }
  return std::nullopt;
}

}  // namespace a2::md
