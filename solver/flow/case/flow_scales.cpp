#include "solver/flow/case/flow_scales.hpp"

#include <numbers>

#include "kernels/flow/unsteady/given_values.hpp"
#include "solver/flow/initial/turbulent_channel.hpp"

namespace a2::flow {
namespace {

Lattice all_centres(const Grid& grid) { return lattice_of(grid, at_centres, grid.whole()); }

/// The largest fall in buoyancy from any level along an axis to the same or a higher one, among a scalar's initial and
/// Dirichlet values.
double unstable_contrast(const FlowCase& flow, std::size_t which, int axis) {
  const ScalarModel& scalar = flow.scalars[which];
  const double per_unit = scalar.buoyancy[axis];
  std::vector<std::pair<double, double>> samples;  // Each height, with minus the buoyancy there.
  const auto sample = [&](const SpatialFunction& given, const Lattice& lattice) {
    for (int n = 0; n < scattered_samples; ++n) {
      const auto [i, j, k] = scattered_place(lattice, n);
      const Xyz place{lattice[0][i], lattice[1][j], lattice[2][k]};
      samples.emplace_back(place[axis], -per_unit * given.sample(place, n));
    }
  };
  if (!scalar.is_inherited) sample(scalar.initial, all_centres(flow.grid));
  for (int across = 0; across < 3; ++across) {
    for (const int side : {0, 1}) {
      const auto& [is_flux, given] = scalar.conditions[across][side];
      if (!is_flux) sample(given, lattice_on_face(flow.grid, at_centres, flow.grid.whole(), across, side));
    }
  }
  for (const auto& [is_flux, given] : scalar.on_solids) {
    if (!is_flux) sample(given, all_centres(flow.grid));
  }
  std::ranges::sort(samples);
  double lightest = HUGE_VAL;
  double contrast = 0;
  for (const auto& [height, weight] : samples) {
    lightest = std::min(lightest, weight);
    contrast = std::max(contrast, weight - lightest);
  }
  return contrast;
}

/// The buoyancy that a scalar's fluxes and sources send up the axis, through unit area in unit time.
double buoyancy_flux(const Grid& grid, const ScalarModel& scalar, int axis) {
  const double per_unit = scalar.buoyancy[axis];
  const auto most_gained = [&](Extremes range, double sign) {
    return std::max({0.0, sign * per_unit * range.least, sign * per_unit * range.most});
  };
  const Extremes sources = estimate_extremes(scalar.source, all_centres(grid));
  const double height = grid.axis(axis).length();
  double flux = std::abs(per_unit) * (sources.most - sources.least) * height / 4;
  for (int across = 0; across < 3; ++across) {
    for (const int side : {0, 1}) {
      const auto& [is_flux, given] = scalar.conditions[across][side];
      const double into_floor = side == 0 ? 1 : -1;
      if (!is_flux && across == axis) flux = std::max(flux, most_gained(sources, -into_floor) * height / 2);
      if (!is_flux) continue;
      const Extremes range = estimate_extremes(given, lattice_on_face(grid, at_centres, grid.whole(), across, side));
      flux = std::max(flux, across == axis
                                ? most_gained(range, into_floor)
                                : std::abs(per_unit) * range.farthest_from(0) * height / grid.axis(across).length());
    }
  }
  return flux;
}

/// The half-height of the narrowest channel that the walls make along an axis, with a lone wall mirrored. It is
/// infinite without walls.
double half_gap_across(const FlowModel& model, int axis) {
  double half_gap = HUGE_VAL;
  for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
    const auto walls = std::ranges::count(model.faces[other], FaceType::wall, &Face::type);
    if (walls > 0) half_gap = std::min(half_gap, model.grid.axis(other).length() / static_cast<double>(walls));
  }
  if (model.pipe) return model.pipe->radius / std::numbers::sqrt2;  // The channel with the same laminar speed.
  return model.solids.empty() ? half_gap : std::min(half_gap, model.grid.z.length() / 2);
}

/// The centreline speed of a channel along this axis: laminar, or turbulent if it is fast and has three dimensions.
double centreline_speed(const FlowModel& model, int axis, double force) {
  constexpr double centreline_over_bulk = 1.2;
  const double viscosity = model.physics.viscosity;
  const double half_gap = half_gap_across(model, axis);
  if (viscosity == 0 || std::isinf(half_gap)) return HUGE_VAL;
  const ChannelScales turbulent = expected_scales({.viscosity = viscosity, .body_force = {force, 0, 0}}, half_gap);
  if (turbulent.re_tau < least_turbulent_re_tau || model.grid.dimensions() < 3)
    return force * half_gap * half_gap / (2 * viscosity);
  return centreline_over_bulk * turbulent.bulk_velocity;
}

/// The speed that a varying force sustains, as in Kolmogorov flow with one wavelength in the box. Viscosity or inertia
/// balances the force.
double kolmogorov_flow_speed(const FlowModel& model, const SpatialFunction& force, double amplitude) {
  double wavelength = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (force.varies_along[axis]) wavelength = std::max(wavelength, model.grid.axis(axis).length());
  }
  const double laminar = amplitude * std::pow(wavelength / (2 * std::numbers::pi), 2) / model.physics.viscosity;
  return std::min(laminar, 4.5 * std::sqrt(amplitude * wavelength));
}

}  // namespace

double rayleigh_number(const FlowCase& flow, int axis) {
  const double height = flow.grid.axis(axis).length();
  double largest = 0;
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    if (scalar.buoyancy[axis] == 0) continue;
    double contrast = std::max(unstable_contrast(flow, n, axis), -scalar.stratification() * height);
    if (const double flux = buoyancy_flux(flow.grid, scalar, axis); flux > 0)
      contrast = std::max(contrast, flux * height / scalar.diffusivity);
    if (contrast > 0)
      largest = std::max(largest, contrast * std::pow(height, 3) / (flow.physics.viscosity * scalar.diffusivity));
  }
  return largest;
}

double critical_rayleigh(const FlowCase& flow, const ScalarModel& scalar, int axis) {
  if (flow.grid.axis(axis).periodic() && scalar.stratification() < 0) {  // Columns rise and sink through the whole box.
    double widest = 0;
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
      if (flow.grid.axis(other).cells() > 1) widest = std::max(widest, flow.grid.axis(other).length());
    }
    return std::pow(2 * std::numbers::pi * flow.grid.axis(axis).length() / widest, 4);
  }
  enum Plate : std::uint8_t { no_slip_dirichlet, no_slip_neumann, free_slip_dirichlet, free_slip_neumann };
  constexpr std::array<std::array<double, 4>, 4> by_plates{{{1707.8, 1295.8, 1100.7, 669.0},
                                                            {1295.8, 720.0, 816.7, 320.0},
                                                            {1100.7, 816.7, 657.5, 384.7},
                                                            {669.0, 320.0, 384.7, 120.0}}};
  const auto plate = [&](int side) {
    const FaceType type = flow.faces[axis][side].type;
    const bool is_flux = scalar.conditions[axis][side].is_flux;
    if (type == FaceType::free_slip) return is_flux ? free_slip_neumann : free_slip_dirichlet;
    return type == FaceType::wall && is_flux ? no_slip_neumann : no_slip_dirichlet;
  };
  return by_plates[plate(0)][plate(1)];
}

double free_fall_velocity(const FlowCase& flow) {
  constexpr double free_fall_over_deardorff = 4.5;  // Deardorff's velocity is the cube root of flux times height.
  double speed = 0;
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      if (flow.scalars[n].buoyancy[axis] == 0) continue;
      const double height = flow.grid.axis(axis).length();
      const double of_flux =
          free_fall_over_deardorff * std::cbrt(buoyancy_flux(flow.grid, flow.scalars[n], axis) * height);
      speed = std::hypot(speed, std::max(std::sqrt(unstable_contrast(flow, n, axis) * height), of_flux));
    }
  }
  return speed;
}

Xyz forced_velocity(const FlowCase& flow) {
  Xyz velocity{};
  for (int axis = 0; axis < 3; ++axis) {
    const SpatialFunction varying = flow.varying_force ? (*flow.varying_force)[axis] : SpatialFunction{};
    const Extremes range = estimate_extremes(varying, all_centres(flow.grid));
    const bool is_draught =
        flow.outflows() > 1 && std::ranges::count(flow.faces[axis], FaceType::outflow, &Face::type) > 0;
    const bool is_free =
        is_draught || (flow.grid.axis(axis).periodic() && !(axis == 0 && flow.physics.holds_bulk_velocity));
    const double amplitude = (range.most - range.least) / 2;
    double mean = is_free ? std::abs(flow.physics.body_force[axis] + range.least + amplitude) : 0;
    if (mean < 0.01 * amplitude) mean = 0;  // The samples miss a wave's crests by less than that.
    const double half_time = flow.stepping.end_time / 2;
    if (mean > 0) velocity[axis] = std::min(mean * half_time, centreline_speed(flow, axis, mean));
    if (is_draught)  // Torricelli's speed, since the fluid enters from rest.
      velocity[axis] = std::min(velocity[axis], std::sqrt(2 * mean * flow.grid.axis(axis).length()));
    if (amplitude > 0 && varying.in_time) {  // It pushes for one radian of its cycle, or until the walls hold it.
      const double rate = mean_rate_of_change(flow, flow.time_span / fewest_unsteady_steps, 1) * oscillation_over_cfl;
      const double speed = std::min(amplitude * std::min(half_time, 1 / rate), centreline_speed(flow, axis, amplitude));
      velocity[axis] += std::isfinite(speed) ? speed : 0;
    } else if (amplitude > 0) {
      velocity[axis] += std::min(amplitude * half_time, kolmogorov_flow_speed(flow, varying, amplitude));
    }
  }
  return velocity;
}

}  // namespace a2::flow
