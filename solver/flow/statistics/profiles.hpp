// Mean profiles along z, Reynolds stresses and wall units, from the moments of each plane.
#pragma once

#include <cmath>

#include "io/files/table.hpp"
#include "solver/flow/statistics/boundary_fluxes.hpp"

namespace a2::flow {

struct WallUnits {
  double velocity;  ///< The friction velocity, u_tau.
  double length;    ///< The viscous length, nu / u_tau.

  /// The unit of power per unit mass, for the budget's terms.
  double power() const { return std::pow(velocity, 3) / length; }
};

/// Whether a flow runs along a no-slip z wall, as in a channel, half of one, or a duct.
bool has_wall_units(const FlowModel& flow);

/// Whether a force other than buoyancy, or a fixed flow rate, drives the fluid.
bool is_forced(const FlowModel& flow);

/// What follows from the means over each plane's fluid, at one instant or over time.
class Profiles {
 public:
  Profiles(const FlowModel& flow, const Sample& sample);

  const BoundaryFluxes& fluxes() const { return fluxes_; }

  double kinetic_energy() const;
  Vector bulk_velocity() const;

  /// The mean square of the velocity relative to each step's own bulk velocity.
  double variance_about_bulk() const;
  double max_divergence() const;
  double mean_of_scalar(std::size_t which) const;
  double mean_square_of_scalar(std::size_t which) const;

  /// The mean velocity at the centre of plane k.
  Vector mean_velocity(int k) const;

  /// The wall units, if a mean flow puts a stress on the walls. In convection, that is lost among the other motions.
  std::optional<WallUnits> wall_units() const;

  // These are for a flow that `has_wall_units`. Velocities are relative to the lowest wall.
  bool runs_along_x() const { return mean_flow_squared(0) >= mean_flow_squared(1); }
  double re_tau() const;
  double wall_distance(int k) const;
  double centreline_u() const;
  double peak_u_rms() const;

  /// The mirror image of plane k in a symmetric channel, whose halves are two samples of one profile. Otherwise, k.
  int mirror_of(int k) const { return is_symmetric_ ? z_.cells() - 1 - k : k; }

  /// The rows of profiles.csv, but for the gradients' columns: one for each plane, at its centre.
  std::vector<io::Row> table() const { return table(wall_units()); }
  std::vector<io::Row> table(const std::optional<WallUnits>& units) const;

 private:
  using Moment = double PlaneMoments::*;

  /// A moment at the centre of plane k. For u and v, that may be a plane of ghost cells.
  double mean(Moment which, int k) const;

  /// A moment with w on a face, which may be the domain's top.
  double on_face(Moment which, int face) const;
  double covariance(Moment product, Moment first, Moment second, int k) const;

  /// The mean of the covariances with w on the two faces of plane k.
  double covariance_with_w(Moment product, Moment other, int k) const;
  /// The mean of `value(k)` over the fluid in all planes.
  template <class Value>
  double mean_over_fluid(const Value& value) const {
    if (flow_.solids.empty()) return mean_along(z_, value);
    return mean_along(z_, [&](int k) { return shares_[k] * value(k); }) /
           mean_along(z_, [&](int k) { return shares_[k]; });
  }
  double viscous_stress(int face) const;
  double wall_speed() const;

  /// The mean square of the planes' mean velocity along x or y, relative to the walls.
  double mean_flow_squared(int axis) const;

  io::Row row_of_flow(int k) const;
  io::Row in_wall_units(const io::Row& row, int k, WallUnits units) const;

  const FlowModel& flow_;
  const Axis& z_;
  bool is_symmetric_;
  BoundaryFluxes fluxes_;
  std::vector<PlaneMoments> means_;
  std::vector<double> shares_;  ///< The fluid's, of each plane.
  std::optional<double> bulk_beside_solids_;
  double bulk_squared_ = 0;
  std::vector<std::vector<double>> scalar_variances_;
  PlaneMoments on_top_{};  ///< The moments with w, on the domain's top face.
  std::vector<std::vector<ScalarMoments>> scalars_;
  std::vector<SubgridMoments> subgrid_;
};

}  // namespace a2::flow
