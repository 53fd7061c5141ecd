// The GPU's instances of the step's formulas and functors that need no kernel of their own.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/cuda/march.cuh"
#include "kernels/flow/operators/eddy_viscosity.hpp"
#include "kernels/flow/operators/implicit_diffusion.hpp"
#include "kernels/flow/terms/buoyancy.hpp"

namespace a2::flow {

template void sweep_fields_on_gpu(Device&, const Slab<float>&, const FieldSweeps<DiffuseUpwards<float>>&);
template void sweep_fields_on_gpu(Device&, const Slab<float>&, const FieldSweeps<DiffuseDownwards<float>>&);
template void sweep_fields_on_gpu(Device&, const Slab<double>&, const FieldSweeps<DiffuseUpwards<double>>&);
template void sweep_fields_on_gpu(Device&, const Slab<double>&, const FieldSweeps<DiffuseDownwards<double>>&);

}  // namespace a2::flow

namespace a2 {

template void reduce_on_gpu(Device&, Index, const flow::BuoyancyFrequencySquared<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::EddyDiffusionRate<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::BuoyancyFrequencySquared<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::EddyDiffusionRate<double>&, double*);
template void for_each_on_gpu(Device&, Index, const flow::ReduceGroups&);
template void for_each_on_gpu(Device&, Index, const flow::FactorGroups&);
template void for_each_on_gpu(Device&, Index, const flow::FactorReducedSystem<flow::PlaneGroups>&);
template void for_each_on_gpu(Device&, Index, const flow::KeepDrivingForce&);
template void for_each_on_gpu(Device&, Index, const flow::Tick&);

}  // namespace a2
