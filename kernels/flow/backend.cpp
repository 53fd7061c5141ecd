#include "kernels/flow/backend.hpp"

#include "base/build.hpp"
#include "kernels/flow/cpu/cpu_flow.hpp"
#include "kernels/flow/cpu/cpu_poisson.hpp"
#include "kernels/flow/cuda/cuda_flow.hpp"

namespace a2::flow {

template <class Real>
FlowBackend<Real>::FlowBackend(Device& device, const FlowModel& model, const Subdomain& part)
    : device_(device),
      arrays_(device, model, part),
      slab_(arrays_.slab()),
      terms_(model, arrays_),
      boundaries_(device, model, part, slab_, transported()) {
  arrays_.upload(device);
}

template <class Real>
void FlowBackend<Real>::immerse(const ImmersedGrid& grid, double porosity) {
  slab_.physics.bulk_velocity *= porosity;  // The kernels hold the mean over the whole domain.
  solids_.emplace(device_, grid, slab_, transported());
}

template <class Real>
std::vector<Transported<Real>> FlowBackend<Real>::transported() const {
  std::vector<Transported<Real>> fields;
  fields.reserve(first_scalar + scalars().size());
  for (int axis = 0; axis < 3; ++axis)
    fields.push_back({slab_.velocity[axis], slab_.predicted[axis], slab_.tendency[axis]});
  fields.insert(fields.end(), scalars().begin(), scalars().end());
  return fields;
}

template <class Real>
std::unique_ptr<FlowBackend<Real>> FlowBackend<Real>::make(Device& device, const FlowModel& model,
                                                           const Subdomain& part, const PlaneAxes& axes) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return make_cuda_flow<Real>(device, model, part, axes);
  }
  return make_cpu_flow<Real>(device, model, part, axes);
}

template <class Real>
void FlowBackend<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part) {
  SlabArrays<Real> arrays(tally, model, part);
  [[maybe_unused]] const Terms<Real> terms(model, arrays);
  Boundaries<Real>::count_memory(tally, model, part);
  ImmersedSolids<Real>::count_memory(tally, model, part);
  if (tally.is_gpu()) {
    count_cuda_flow_memory<Real>(tally, model, part);
  } else {
    CpuPoisson<Real>::count_memory(tally, model.grid, part);
  }
}

template class FlowBackend<float>;
template class FlowBackend<double>;

bool adjusts_prediction(const FlowModel& model) {
  // Several outflows share the flow by pressures that follow from the whole prediction.
  return model.outflows() > 1 || find_term(model, &TermNeeds::adjusts_prediction);
}

bool defers_correction(const FlowModel& model) {
  return !adjusts_prediction(model) && !find_term(model, &TermNeeds::needs_corrected_velocity);
}

}  // namespace a2::flow
