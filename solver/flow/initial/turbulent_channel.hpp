// The "turbulent-channel" preset for initial conditions, and the scales that a turbulent channel is expected to reach.
#pragma once

#include <array>
#include <complex>
#include <span>

#include "kernels/flow/grid/grid.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

inline constexpr double least_turbulent_re_tau = 65;

struct ChannelScales {
  double bulk_velocity;  ///< The bulk velocity relative to the walls.
  double re_tau;
};

/// The mean velocity of the two z faces. A channel is the same in any frame, so its speeds are taken relative to this.
Vector mean_wall_velocity(const Physics& physics);

/// Half the difference of the walls' velocities along x.
double couette_speed(const Physics& physics);

/// What a driven channel settles to if it is turbulent, from the fit in Pope's Turbulent Flows (2000):
/// Re_tau = 0.09 (2 U h / nu)^0.88.
ChannelScales expected_scales(const Physics& physics, double half_height);

/// A field that soon turns into channel turbulence: a blunt mean profile, plus long waves of random phase. Short waves
/// would only be damped.
class TurbulentChannel {
 public:
  TurbulentChannel(const Grid& grid, const Physics& physics, Index seed);

  /// Fills some columns of the plane at height z with one component of the velocity.
  void fill(int component, double z, Range columns, std::span<double> plane) const;

 private:
  using Complex = std::complex<double>;
  static constexpr int shapes_in_z = 3;

  struct Wave {
    int along_x;
    int along_y;
    std::array<Complex, shapes_in_z> amplitudes;
  };

  double mean_flow(int component, double height) const;

  Grid grid_;
  Physics physics_;
  double bulk_velocity_;  ///< The bulk velocity relative to the walls.
  int most_along_x_;
  std::array<std::vector<Wave>, 3> waves_;
};

}  // namespace a2::flow
