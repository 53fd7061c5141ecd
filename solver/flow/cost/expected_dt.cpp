#include "solver/flow/cost/expected_dt.hpp"

#include <fmt/core.h>

#include "kernels/flow/operators/projection.hpp"
#include "kernels/flow/terms/term.hpp"
#include "kernels/flow/unsteady/given_values.hpp"
#include "solver/flow/case/flow_scales.hpp"
#include "solver/flow/case/isotropic_case.hpp"
#include "solver/flow/initial/earlier_run.hpp"
#include "solver/flow/initial/field_file.hpp"
#include "solver/flow/initial/rescaling.hpp"
#include "solver/flow/initial/turbulent_channel.hpp"
#include "solver/flow/stepping/step_limits.hpp"

namespace a2::flow {
namespace {

using Basis = method::ExpectedDt::Basis;

/// The CFL rate of a turbulent channel, from rough fits to its mean and fluctuations in wall units. The fastest cell is
/// 3.5 standard deviations out.
double turbulent_cfl_rate(const FlowCase& flow, const Channel& channel) {
  const ChannelScales scales = channel.scales();
  const double re_tau = scales.re_tau;
  const Vector walls = mean_wall_velocity(channel.physics);
  const double drift_downstream = std::copysign(1.0, scales.bulk_velocity) * (flow.physics.frame_velocity - walls.u);
  const Axis& z = flow.grid.z;
  const double viscous_length = channel.half_height / re_tau;
  const double friction = flow.physics.viscosity / viscous_length;
  CflRate<double> rate(flow.grid.x.resolution(), flow.grid.y.resolution(), 1, 0);
  if (channel.hydraulic_radius < channel.half_height)  // A duct's narrow cells lie at its sides, where v is small.
    rate.per_length.v = flow.grid.y.cells() / flow.grid.y.length();
  const auto from_wall = [&](int side, int k) {
    return flow.faces[2][side].type == FaceType::wall ? std::abs(side * z.length() - z.centre(k)) : HUGE_VAL;
  };
  double largest = 0;
  for (int k = 0; k < z.cells(); ++k) {
    const double height = std::min(from_wall(0, k), from_wall(1, k)) / viscous_length;
    const double mean = friction * std::min(height, 2.44 * std::log(1 + height) + 5.2);
    const double gust = 3.5 * friction * (1 - 0.5 * height / re_tau);
    const double u = std::abs(mean - drift_downstream) + gust * std::min(0.3 * height, 2.2);
    const double v = std::abs(walls.v) + gust * std::min(0.12 * height, 1.15);
    rate.per_length.w = 1 / z.width(k);
    largest = std::max(largest, rate(u, v, gust * std::min(0.02 * height, 0.9)));
  }
  return largest;
}

/// The CFL rate at the start. A held flow rate makes up what the initial field lacks: between walls, as a parabola. A
/// field that the case does not spell out counts as moving with the walls.
double initial_cfl_rate(const FlowCase& flow) {
  const Grid& grid = flow.grid;
  const Physics& physics = flow.physics;

  const Vector walls = flow.has_walls_in_z() ? mean_wall_velocity(physics) : Vector{};
  const double centre_over_bulk = flow.pipe ? 2 : (grid.z.periodic() ? 1 : 1.5);
  const double held =
      walls.u + (physics.holds_bulk_velocity ? centre_over_bulk * (physics.bulk_velocity - walls.u) : 0);
  const auto& field = flow.initial.velocity;
  const bool is_given = field && flow.initial.earlier_run.empty();
  double largest = 0;
  const Lattice centres = lattice_of(grid, at_centres, grid.whole());
  for (int n = 0; n < scattered_samples; ++n) {
    const auto [i, j, k] = scattered_place(centres, n);
    const Xyz place{centres[0][i], centres[1][j], centres[2][k]};
    const Vector velocity =
        is_given ? Vector{(*field)[0].at(place), (*field)[1].at(place), (*field)[2].at(place)} : walls;
    const auto per_length = [](const Axis& axis, Index cell) { return axis.is_flat() ? 0 : 1 / axis.width(cell); };
    const CflRate<double> rate(per_length(grid.x, i), per_length(grid.y, j), 1 / grid.z.width(k),
                               physics.frame_velocity);
    largest = std::max({largest, rate(velocity.u, velocity.v, velocity.w), rate(held, velocity.v, velocity.w)});
  }
  return largest;
}

/// The CFL rate of a velocity in a cell of the mean size.
double mean_cfl_rate(const Grid& grid, const Xyz& velocity) {
  double rate = 0;
  for (int n = 0; n < 3; ++n) {
    if (!grid.axis(n).is_flat()) rate += velocity[n] * grid.axis(n).cells() / grid.axis(n).length();
  }
  return rate;
}

/// The CFL rate of convection between plates, fitted to runs at Ra from 1e5 to 1e8 and Pr from 0.1 to 7.
double convective_cfl_rate(const FlowCase& flow, double free_fall) {
  double prandtl = HUGE_VAL;
  for (const ScalarModel& scalar : flow.scalars) {
    if (scalar.is_buoyant())
      prandtl = std::min(prandtl, scalar.diffusivity > 0 ? flow.physics.viscosity / scalar.diffusivity : 1);
  }
  const double speed = 0.42 * free_fall / std::pow(std::max(0.1, prandtl), 0.25);
  return mean_cfl_rate(flow.grid, {speed, speed, speed});
}

/// The peak speed through the outflows. The profile is a parabola, if there are walls to make one.
double peak_outflow_speed(const FlowModel& model) {
  return (model.area_of(FaceType::wall) > 0 ? 1.5 : 1) * model.net_inflow / model.area_of(FaceType::outflow);
}

double outflow_cfl_rate(const FlowModel& model) {
  const double speed = peak_outflow_speed(model);
  double rate = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(model.faces[axis], FaceType::outflow, &Face::type) > 0)
      rate = std::max(rate, speed * model.grid.axis(axis).resolution());
  }
  return rate;
}

/// The CFL rate of a jet: an inflow that is faster than the outflows. Its eddies cross the stream with a share of the
/// excess speed.
double jet_cfl_rate(const FlowModel& model) {
  constexpr double across_over_excess = 0.4;
  const Grid& grid = model.grid;
  double rate = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const Face& face = model.faces[axis][side];
      if (face.type != FaceType::inflow) continue;
      const Extremes range =
          estimate_extremes(face.velocity[axis], lattice_on_face(grid, at_centres, grid.whole(), axis, side));
      const double peak = side == 0 ? range.most : -range.least;
      if (peak <= peak_outflow_speed(model)) continue;
      Xyz velocity;
      velocity.fill(across_over_excess * (peak - peak_outflow_speed(model)));
      velocity[axis] = peak;
      rate = std::max(rate, mean_cfl_rate(grid, velocity));
    }
  }
  return rate;
}

struct RateEstimate {
  double cfl_rate;
  Basis basis;
  std::string grounds;
};

/// An estimate for each thing that may set the flow's speed.
std::vector<RateEstimate> rate_estimates(const FlowCase& flow, std::optional<double> stored_rate) {
  constexpr double gust_over_rms = 1.5;  // In the fastest cell, as the noise decays.
  const InitialField& initial = flow.initial;
  const std::optional<Channel> channel = channel_of(flow);
  const bool is_channel = channel && !flow.pipe && flow.physics.viscosity > 0 && flow.grid.dimensions() == 3;
  const ChannelScales scales = is_channel ? channel->scales() : ChannelScales{};
  const bool is_turbulent = is_channel && scales.re_tau >= least_turbulent_re_tau;

  std::vector<RateEstimate> estimates;
  if (is_turbulent) {
    estimates.push_back({turbulent_cfl_rate(flow, *channel), Basis::turbulence,
                         fmt::format("the usual speeds of a turbulent channel at Re_tau {:.0f}", scales.re_tau)});
  } else if (const Xyz velocity = forced_velocity(flow); velocity != Xyz{}) {
    estimates.push_back({mean_cfl_rate(flow.grid, velocity), Basis::forcing,
                         fmt::format("a speed of {:.3g} from flow.body_force", std::ranges::max(velocity))});
  }
  if (const double free_fall = free_fall_velocity(flow); free_fall > 0) {
    estimates.push_back({convective_cfl_rate(flow, free_fall), Basis::buoyancy,
                         fmt::format("a free-fall velocity of {:.3g}", free_fall)});
  }
  if (const double rms = isotropic_rms(flow); rms > 0) {
    const double peak = 2.2 * rms;  // Of each component, in the cell where their sum is greatest.
    estimates.push_back({mean_cfl_rate(flow.grid, {peak, peak, peak}), Basis::forcing,
                         fmt::format("isotropic turbulence with an rms velocity of {:.3g}", rms)});
  }
  if (flow.outflows() > 0) {
    estimates.push_back({outflow_cfl_rate(flow), Basis::forcing, "the speed through the outflows"});
    estimates.push_back({jet_cfl_rate(flow), Basis::forcing, "the speed of the fastest inflow"});
  }
  if (initial.bulk_velocity && !is_turbulent) {
    const double past_grid = std::abs(1.5 * *initial.bulk_velocity - flow.physics.frame_velocity);
    estimates.push_back({past_grid * flow.grid.x.resolution(), Basis::initial_state, "initial.bulk_velocity"});
  } else if (!initial.earlier_run.empty() && !is_turbulent && !aims_at_flow_rate(flow)) {
    estimates.push_back({stored_rate.value_or(0), Basis::initial_state,
                         stored_rate ? fmt::format("the last speeds of {}", initial.source_key())
                                     : fmt::format("fluid at rest, since {} has no field yet", initial.source_key())});
  }
  if (initial.velocity || !is_turbulent) {
    const double gust = gust_over_rms * initial.noise.value_or(0);
    estimates.push_back({initial_cfl_rate(flow) + mean_cfl_rate(flow.grid, {gust, gust, gust}),
                         is_turbulent ? Basis::turbulence : Basis::initial_state, "the speeds at the start"});
  }
  return estimates;
}

/// Samples what the case gives for its scalars, so that `plan` refuses a value that is not finite, as a run would.
void refuse_non_finite_scalars(const FlowModel& model) {
  const Lattice centres = lattice_of(model.grid, at_centres, model.grid.whole());
  for (const ScalarModel& scalar : model.scalars) {
    if (!scalar.is_inherited) estimate_extremes(scalar.initial, centres);
    estimate_extremes(scalar.source, centres);
    for (int axis = 0; axis < 3; ++axis) {
      for (const int side : {0, 1}) {
        estimate_extremes(scalar.conditions[axis][side].given,
                          lattice_on_face(model.grid, at_centres, model.grid.whole(), axis, side));
      }
    }
  }
}

}  // namespace

DtEstimate estimate_dt(const FlowCase& flow) {
  refuse_non_finite_scalars(flow);
  std::optional<double> stored_rate;
  if (!flow.initial.earlier_run.empty())
    stored_rate = flow.initial.is_from_file ? cfl_rate_of_file(flow) : cfl_rate_of_run(flow);
  if (flow.stepping.fixed_dt > 0) return {{flow.stepping.fixed_dt, Basis::given}, ""};
  const RateEstimate fastest = std::ranges::max(rate_estimates(flow, stored_rate), {}, &RateEstimate::cfl_rate);
  Clock clock{};
  constexpr double speed_up_around_solids = 1.5;
  clock.rates.cfl = fastest.cfl_rate * (flow.solids.empty() || flow.pipe ? 1 : speed_up_around_solids);
  StepLimits limits = step_limits(flow);
  limits.first_dt = std::numeric_limits<double>::infinity();
  clock.rates.change = mean_rate_of_change(flow, next_step(clock, limits).allowed_dt, limits.cfl);
  const double dt = next_step(clock, limits).allowed_dt;
  if (std::isinf(flow.stepping.end_time)) return {{dt, fastest.basis}, ""};

  std::string grounds = fastest.grounds;
  if (dt == 1 / clock.rates.change || (is_unsteady(flow) && dt == flow.time_span / fewest_unsteady_steps)) {
    grounds = fmt::format("how fast the case's values change in time, since {} would allow more", grounds);
  } else if (dt < limits.cfl / fastest.cfl_rate && (limits.boundary_cfl_rate > 0 || dt == limits.max_dt)) {
    const char* const limit =
        dt == viscous_dt(flow) ? "the limit that diffusion sets" : "the limit that the forces set";
    grounds = fmt::format("{}, since {} would allow more", dt == limits.max_dt ? limit : "the speeds of the boundaries",
                          grounds);
  }
  if (flow.precursor && !flow.precursor->absence.empty())
    grounds += ". The inflow counts as 1, since its precursor has no frames yet";
  if (const auto term = find_term(flow, &TermNeeds::alters_regime))
    grounds += fmt::format(". The speeds take no account of {}", term->name);
  return {
      {dt, fastest.basis},
      fmt::format("The number of steps is an estimate. Its dt of {:.3g} rests on {}. A faster flow takes more steps: "
                  "--calibrate scales them by a coarse run of this one.",
                  dt, grounds)};
}

}  // namespace a2::flow
