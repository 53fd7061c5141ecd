// Advected and diffused scalars, such as temperature, as a term. operators/scalar.hpp has their equation.
#pragma once

#include "kernels/flow/terms/term.hpp"

namespace a2::flow {

template <class Real>
struct ScalarTransport {
  static constexpr std::string_view name = "scalar transport";
  static constexpr TermKind kind = TermKind::built_into_step;

  static std::optional<TermNeeds> needs(const FlowModel& model) {
    if (model.scalars.empty()) return std::nullopt;
    const auto scalars = static_cast<double>(model.scalars.size());
    return TermNeeds{.numbers_per_cell = 4 * scalars};
  }

  static void set_up(const FlowModel& /*model*/, SlabArrays<Real>& arrays) { arrays.add_scalars(); }
};

}  // namespace a2::flow
