// The subgrid stress of a large-eddy simulation (LES), as a term. operators/eddy_stress.hpp has its stencil, and
// operators/eddy_viscosity.hpp the models.
#pragma once

#include "kernels/flow/operators/eddy_stress.hpp"
#include "kernels/flow/terms/term.hpp"

namespace a2::flow {

template <class Real>
struct SubgridStress : EddyStress<Real> {
  static constexpr std::string_view name = "the subgrid stress";
  static constexpr TermKind kind = TermKind::subgrid_stress;
  using Inputs = NoInputs;

  static std::optional<TermNeeds> needs(const FlowModel& model) {
    if (!model.les) return std::nullopt;
    return TermNeeds{.needs_corrected_velocity = true, .numbers_per_cell = 8.5, .kernels = 4};
  }

  static Inputs set_up(const FlowModel& model, SlabArrays<Real>& arrays) {
    arrays.slab().eddy_viscosity = arrays.add_field_with_halos("the eddy viscosity");
    arrays.slab().inv_eddy_prandtl = 1 / model.les->prandtl;
    return {};
  }

  A2_FORMULA SubgridStress(const Slab<Real>& slab, const Inputs& /*inputs*/, int k) : EddyStress<Real>(slab, k) {}
};

}  // namespace a2::flow
