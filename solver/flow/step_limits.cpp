#include "solver/flow/step_limits.hpp"

#include "kernels/flow/projection.hpp"

namespace a2 {

double viscous_dt(const Grid& grid, double viscosity) {
  // No eigenvalue of a second difference exceeds 4 / width^2, next to a wall or on a stretched axis either.
  const double stiffness =
      4 * (std::pow(grid.x.resolution(), 2) + std::pow(grid.y.resolution(), 2) + std::pow(grid.z.resolution(), 2));
  return rk3_viscous_limit / (std::abs(viscosity) * stiffness);
}

StepLimits step_limits(const FlowCase& flow) {
  const Grid& grid = flow.grid;
  const Physics& physics = flow.physics;
  const auto crossing = [&](const Vector& vector, double frame_velocity) {
    return CrossingRate(grid.x.resolution(), grid.y.resolution(), grid.z.resolution(), frame_velocity)(
        vector.u, vector.v, vector.w);
  };
  const double wall_rate = grid.z.periodic() ? 0
                                             : std::max(crossing(physics.low_wall_velocity, physics.frame_velocity),
                                                        crossing(physics.high_wall_velocity, physics.frame_velocity));
  // The speed that a force adds in one step must itself obey the CFL limit.
  const double forcing_dt = std::sqrt(flow.stepping.cfl / crossing(physics.body_force, 0));
  return {flow.stepping.fixed_dt, flow.stepping.cfl, wall_rate,
          std::min(viscous_dt(grid, physics.viscosity), forcing_dt), flow.stepping.end_time};
}

Index steps_before_passing(double time, const Clock& clock, const StepLimits& limits, Index most) {
  const double growth = limits.fixed_dt > 0 ? 1 : fastest_dt_growth;
  double dt = next_step(clock, limits).allowed_dt;
  double latest = clock.time + dt;
  Index steps = 1;
  for (; steps < most && latest + 2 * arrival_tolerance * dt < time; ++steps) {
    dt *= growth;
    latest += dt;
  }
  return steps;
}

}  // namespace a2
