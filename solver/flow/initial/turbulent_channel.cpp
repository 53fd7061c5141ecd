#include "solver/flow/initial/turbulent_channel.hpp"

#include <numbers>
#include <random>

namespace a2::flow {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double intensity = 0.15;        // Root mean square of each component, over the bulk or the Couette speed.
constexpr double shortest_along_x = 1.5;  // In half-heights.
constexpr double shortest_along_y = 0.5;

/// The highest wavenumber that is long enough and has four cells to a wavelength.
int highest_wavenumber(const Axis& axis, double shortest) {
  return std::min(static_cast<int>(std::clamp(axis.length() / shortest, 1.0, 32.0)), axis.cells() / 4);
}

std::complex<double> phase(int wavenumber, Index cell, const Axis& axis, bool on_faces) {
  return std::polar(1.0, 2 * pi * wavenumber * (static_cast<double>(cell) + (on_faces ? 0 : 0.5)) / axis.cells());
}

}  // namespace

Vector mean_wall_velocity(const Physics& physics) {
  const Vector& low = physics.low_wall_velocity;
  const Vector& high = physics.high_wall_velocity;
  return {(low.u + high.u) / 2, (low.v + high.v) / 2, 0};
}

double couette_speed(const Physics& physics) {
  return std::abs(physics.high_wall_velocity.u - physics.low_wall_velocity.u) / 2;
}

ChannelScales expected_scales(const Physics& physics, double half_height) {
  constexpr double factor = 0.09;
  constexpr double exponent = 0.88;
  const double unit_speed = physics.viscosity / (2 * half_height);
  if (physics.holds_bulk_velocity) {
    const double bulk_velocity = physics.bulk_velocity - mean_wall_velocity(physics).u;
    return {bulk_velocity, factor * std::pow(std::abs(bulk_velocity) / unit_speed, exponent)};
  }
  const double re_tau = std::sqrt(std::abs(physics.body_force.u) * half_height) * half_height / physics.viscosity;
  return {std::copysign(std::pow(re_tau / factor, 1 / exponent) * unit_speed, physics.body_force.u), re_tau};
}

TurbulentChannel::TurbulentChannel(const Grid& grid, const Physics& physics, Index seed)
    : grid_(grid),
      physics_(physics),
      bulk_velocity_(expected_scales(physics, grid.z.length() / 2).bulk_velocity),
      most_along_x_(highest_wavenumber(grid.x, shortest_along_x * grid.z.length() / 2)) {
  const int most_along_y = highest_wavenumber(grid.y, shortest_along_y * grid.z.length() / 2);
  const double speed = std::copysign(std::max(std::abs(bulk_velocity_), couette_speed(physics)), bulk_velocity_);
  std::mt19937_64 random(seed);  // The standard fixes this generator's output, but not that of its distributions.
  for (std::vector<Wave>& waves : waves_) {
    for (int along_x = 0; along_x <= most_along_x_; ++along_x) {
      for (int along_y = along_x == 0 ? 1 : -most_along_y; along_y <= most_along_y; ++along_y) {
        waves.push_back({along_x, along_y, {}});
      }
    }
    // Each term is a product of two sinusoids, whose mean square is 1/4.
    const double amplitude = intensity * speed * std::sqrt(4.0 / static_cast<double>(shapes_in_z * waves.size()));
    for (Wave& wave : waves) {
      for (Complex& term : wave.amplitudes)
        term = amplitude * std::polar(1.0, 2 * pi * 0x1p-64 * static_cast<double>(random()));
    }
  }
}

/// The mean profile, at a `height` from 0 to 1. The walls' own motion adds a linear part.
double TurbulentChannel::mean_flow(int component, double height) const {
  const Vector& low = physics_.low_wall_velocity;
  const Vector& high = physics_.high_wall_velocity;
  if (component > 0) return component == 1 ? std::lerp(low.v, high.v, height) : 0;
  const double blunt = 9.0 / 8 * (1 - std::pow(2 * height - 1, 8));
  return std::lerp(low.u, high.u, height) + bulk_velocity_ * blunt;
}

void TurbulentChannel::fill(int component, double z, Range columns, std::span<double> plane) const {
  const Index nx = columns.size();
  const double height = z / grid_.z.length();
  std::ranges::fill(plane, mean_flow(component, height));

  // The waves are summed one axis at a time, so a cell costs one term for each wavenumber along x.
  std::vector<Complex> along_row(nx);
  std::vector<Complex> of_row(grid_.y.cells());
  for (int along_x = 0; along_x <= most_along_x_; ++along_x) {
    std::ranges::fill(of_row, 0.0);
    for (const Wave& wave : waves_[component]) {
      if (wave.along_x != along_x) continue;
      Complex amplitude = 0;
      for (int s = 0; s < shapes_in_z; ++s) amplitude += wave.amplitudes[s] * std::sin((s + 1) * pi * height);
      for (int j = 0; j < grid_.y.cells(); ++j)
        of_row[j] += amplitude * phase(wave.along_y, j, grid_.y, component == 1);
    }
    for (Index i = 0; i < nx; ++i) along_row[i] = phase(along_x, columns.begin + i, grid_.x, component == 0);
    for (Index j = 0; j < grid_.y.cells(); ++j) {
      for (Index i = 0; i < nx; ++i) {
        plane[j * nx + i] += of_row[j].real() * along_row[i].real() - of_row[j].imag() * along_row[i].imag();
      }
    }
  }
}

}  // namespace a2::flow
