#include "solver/flow/solids/solid_stepping.hpp"

#include <utility>

namespace a2::flow {

template <class Real>
SolidStepping<Real>::SolidStepping(comm::ParallelContext& context, const FlowModel& model,
                                   const Decomposition& decomposition, const FlowBackend<Real>& backend)
    : context_(context), slab_(backend.slab()), solids_(*backend.solids()) {
  if (model.has_moving_solids()) sum_imbalance_.emplace(context, solids_.imbalance(), Combine::sum);
  if (!model.implicit_z) {
    pressure_halos_.emplace(context, model.grid, decomposition, backend, std::vector{slab_.pressure},
                            GhostsOf::pressure);
  }
}

template <class Real>
void SolidStepping<Real>::move_surfaces(RkStage stage) {
  solids_.move_surfaces(stage);
  if (sum_imbalance_) sum_imbalance_->run();
}

template <class Real>
void SolidStepping<Real>::prepare(RkStage stage) {
  if (!stage.reads_previous()) solids_.begin_step();
  if (solids_.surfaces_change()) move_surfaces(stage);
}

template <class Real>
void SolidStepping<Real>::share_pressure() {
  if (!pressure_halos_) return;
  pressure_halos_->start();
  pressure_halos_->finish();
}

template <class Real>
void SolidStepping<Real>::move_to_present() {
  move_surfaces(bare_projection);
  share_pressure();
}

template <class Real>
void SolidStepping<Real>::project_around(const std::function<void()>& project) {
  constexpr int most_projections = 2000;
  constexpr int most_without_gain = 25;  // Round-off has then been reached.
  constexpr double reduction = 1e-4;
  double first = 0;
  double last = HUGE_VAL;
  double least = HUGE_VAL;
  for (int n = 0, since_gain = 0; n < most_projections && since_gain < most_without_gain; ++n, ++since_gain) {
    project();
    const double leak = std::ranges::max(context_.ranks().all_gather(solids_.largest_leak()));
    first = std::max(first, leak);
    if (n > 0 && leak <= reduction * first) return;
    if (leak < least) since_gain = 0;
    least = std::min(least, leak);
    if (leak > std::exchange(last, leak)) {
      const PlaneLayout layout(slab_, cache_line<Real>);
      const Index numbers = (slab_.nz + 1) * slab_.pressure.strides.plane + layout.size;
      context_.device().zero(slab_.pressure.plane(-1) - layout.lead, numbers * sizeof(Real));
    }
  }
}

template class SolidStepping<float>;
template class SolidStepping<double>;

}  // namespace a2::flow
