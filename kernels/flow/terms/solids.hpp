// Immersed solids, as a term. kernels/flow/solids has their geometry and their forcing.
#pragma once

#include "kernels/flow/terms/term.hpp"

namespace a2::flow {

template <class Real>
struct Solids {
  static constexpr std::string_view name = "solids";
  static constexpr TermKind kind = TermKind::built_into_step;

  static std::optional<TermNeeds> needs(const FlowModel& model) {
    if (model.solids.empty()) return std::nullopt;
    const auto scalars = static_cast<double>(model.scalars.size());
    const auto [inside, surface] = model.solid_shares;
    TermNeeds result{.needs_corrected_velocity = scalars > 0,
                     .numbers_per_cell = 0.5 + inside * (9 + 2 * scalars) + surface * (60 + 60 * scalars),
                     .kernels = 3 + (scalars > 0 ? 1.0 : 0.0) + (model.has_changing_solids() ? 6 : 0),
                     .drives_flow = model.has_moving_solids(),
                     .breaks_mirror_symmetry = true,
                     .alters_regime = true};
    if (model.implicit_z) result.numbers_per_cell += 12 * model.transported_fields();
    for (int axis = 0; axis < 3; ++axis) {
      const auto varies = [axis](const auto& given) { return given.varies_along[axis]; };
      for (const SolidModel& solid : model.solids)
        result.varies_along[axis] |= varies(solid) || std::ranges::any_of(solid.velocity, varies);
      for (const ScalarModel& scalar : model.scalars)
        result.varies_along[axis] |= std::ranges::any_of(scalar.on_solids, varies, &ScalarCondition::given);
    }
    return result;
  }

  static void set_up(const FlowModel& model, SlabArrays<Real>& arrays) {
    if (!model.implicit_z) arrays.slab().pressure = arrays.add_field_with_halos("the pressure");
  }
};

}  // namespace a2::flow
