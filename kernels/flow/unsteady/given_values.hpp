// The list of what a case may give as a function of time, and where to watch each such function for its rate of change.
#pragma once

#include "kernels/flow/model.hpp"
#include "kernels/flow/unsteady/rate_of_change.hpp"

namespace a2::flow {

/// The fewest adaptive steps of a run that `is_unsteady`. A flow at rest could otherwise step over a pulse.
inline constexpr double fewest_unsteady_steps = 100;

/// Where a given function applies.
struct GivenPlace {
  static constexpr int in_volume = -1;
  static constexpr int on_solid = -2;

  int field;
  int axis = in_volume;  ///< The axis of a face.
  int side = 0;

  Lattice lattice(const Grid& grid, const Subdomain& part) const {
    return axis < 0 ? lattice_of(grid, field, part) : lattice_on_face(grid, field, part, axis, side);
  }
};

/// Calls `visit(function, place)` for each boundary value, force and source of a model that depends on time.
template <class Model, class Visit>
void for_each_unsteady(Model& model, const Visit& visit) {
  const auto look_at = [&](auto& function, GivenPlace place) {
    if (function.in_time) visit(function, place);
  };
  for (int field = 0; field < model.transported_fields(); ++field) {
    auto* const scalar = field < first_scalar ? nullptr : &model.scalars[field - first_scalar];
    if (scalar != nullptr) look_at(scalar->source, {field});
    if (scalar == nullptr && model.varying_force) look_at((*model.varying_force)[field], {field});
    for (std::size_t n = 0; n < model.solids.size(); ++n) {
      look_at(scalar != nullptr ? scalar->on_solids[n].given : model.solids[n].velocity[field],
              {field, GivenPlace::on_solid});
    }
    for (int face = 0; face < 6; ++face) {
      const GivenPlace place{field, face / 2, face % 2};
      look_at(scalar != nullptr ? scalar->conditions[place.axis][place.side].given
                                : model.faces[place.axis][place.side].velocity[field],
              place);
    }
  }
}

/// Whether anything that the case gives changes in time, by an expression or from a precursor.
bool is_unsteady(const FlowModel& model);

/// Whether the volume flux through any part of an inflow changes in time.
bool has_unsteady_inflow(const FlowModel& model);

/// The places where each function of time changes most, and each wave within it. Their programs are those of the model,
/// on the host.
std::vector<WatchedValue> watched_values(const FlowModel& model);

/// The mean `StabilityRates::change` over the run, if its steps would otherwise be this long.
double mean_rate_of_change(const FlowModel& model, double dt, double cfl);

}  // namespace a2::flow
