// Dissipation rates and diffusive fluxes, from each plane's mean square gradients.
#pragma once

#include "io/files/table.hpp"
#include "solver/flow/statistics/sample.hpp"

namespace a2::flow {

class Gradients {
 public:
  /// The sample must be full for all that concerns the scalars.
  Gradients(const FlowModel& flow, const Sample& sample);

  /// The volume mean of the kinetic energy's dissipation, by viscosity and the subgrid stress.
  double dissipation() const;

  /// The least share that an axis has in the velocity's mean square gradient.
  double least_share_of_an_axis() const;

  /// The volume mean of a scalar's square gradient times its diffusivity, molecular and eddy.
  double scalar_dissipation(std::size_t scalar) const;

  // The exact relations of convection (Shraiman and Siggia, Phys. Rev. A 42, 3650, 1990), for a scalar that has an
  // `axis_of_nusselt`.

  /// The Nusselt number from the scalar's dissipation, if no source or other face adds to the scalar. It uses the
  /// gradients at the cells' centres, so it falls short by what varies from one cell to the next. That makes it a test
  /// of the resolution: with the scheme's own gradients, it would match the flux on any grid.
  double nusselt_from_scalar_dissipation(std::size_t scalar) const;

  /// The Nusselt number from the kinetic energy's dissipation, if the scalar's buoyancy along that axis is also all
  /// that drives the flow.
  double nusselt_from_kinetic_dissipation(std::size_t scalar) const;

  /// Adds the columns of gradients, dissipation and diffusive fluxes to the profiles' row for plane k.
  void extend(io::Row& row, int k) const;

 private:
  struct OfScalar {
    std::vector<ScalarGradients> gradients;
    std::vector<ScalarSubgrid> subgrid;  ///< Zeros without a subgrid model.
  };

  double viscous_dissipation(int k) const;

  /// The gradient of the conducting state, which is positive if the scalar falls along its axis.
  double conduction_gradient(const ScalarModel& scalar) const;

  const FlowModel& flow_;
  std::vector<SquareGradients> velocity_;
  std::vector<double> shares_;  ///< The fluid's, of each plane.
  double porosity_ = 1, excess_dissipation_ = 0;
  std::vector<double> subgrid_dissipation_;  ///< Zeros without a subgrid model.
  std::vector<OfScalar> scalars_;
};

}  // namespace a2::flow
