// The tables that solids add to a sample.
#pragma once

#include "kernels/flow/statistics/in_fluid.hpp"
#include "solver/flow/statistics/sample.hpp"

namespace a2::flow {

/// What the fluid does to a solid, per unit density.
struct SolidLoad {
  Xyz force;
  Xyz torque;
  double wall_stress;  ///< The mean magnitude of the viscous stress over its surface.
};

/// What holds for all the fluid.
struct FluidTotals {
  double volume;
  double bulk_velocity;       ///< As a held flow rate counts it.
  double excess_dissipation;  ///< What the surfaces' true distances add to the mean of the grid's own differences.
  double leak;                ///< The greatest speed through a solid.
  double leaked_flow;         ///< The `Leak::share`.
};

/// It is measured, and then replaced by `moments_table`.
inline const SampleTable<FluidMoments> fluid_moments_table{".fluid_moments"};
inline const SampleTable<double> fluid_shares_table{".fluid"};
inline const SampleTable<FluidTotals> fluid_totals_table{".fluid_totals"};  ///< It has one row.
inline const SampleTable<SolidLoad> solid_loads_table{".solids"};           ///< It has a row for each solid.
/// What each solid gives the fluid of a scalar in unit time.
inline SampleTable<double> solid_fluxes_table(const ScalarModel& scalar) {
  return {scalar_table(scalar).name + ".solids"};
}

/// The fluid's share of each plane, which is 1 without solids.
inline std::vector<double> fluid_shares(const FlowModel& flow, const Sample& sample) {
  return flow.solids.empty() ? std::vector(flow.grid.z.cells(), 1.0) : fluid_shares_table.rows(sample);
}

}  // namespace a2::flow
