// How a force enters a stage's prediction, on either processor.
#pragma once

#include "kernels/flow/terms/term.hpp"

namespace a2::flow {

constexpr bool is_in_tendency(TermKind kind) { return kind != TermKind::pressure_gradient; }

/// Adds a force to the predictions in one plane. Nothing accelerates the fluid through a boundary of z.
template <class Real, TermKind kind>
class AddForce {
 public:
  A2_FORMULA AddForce(const Slab<Real>& slab, RkStage stage, int k)
      : update_(is_in_tendency(kind) ? stage : stage.as_euler_step(), slab.controls->next.dt),
        wall_mask_(slab.metrics[k].wall_mask) {}

  A2_FORMULA Prediction<Triple<Real>> operator()(const Triple<Real>& force,
                                                 const Prediction<Triple<Real>>& prediction) const {
    Triple<Real> masked{force.u, force.v, force.w * wall_mask_};
    return {update_(prediction.value, masked),
            is_in_tendency(kind) ? prediction.tendency + masked : prediction.tendency};
  }

 private:
  RkUpdate<Real> update_;
  Real wall_mask_;
};

}  // namespace a2::flow
