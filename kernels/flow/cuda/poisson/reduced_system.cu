#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/cuda/poisson/cuda_poisson.hpp"
#include "kernels/flow/poisson/cut_system.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const flow::ForwardSubstituteReduced<float>&);
template void for_each_on_gpu(Device&, Index, const flow::SolveCyclicClosure<float>&);
template void for_each_on_gpu(Device&, Index, const flow::BackSubstituteReduced<float>&);
template void for_each_on_gpu(Device&, Index, const flow::SolveCuts<float>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::PackEnds<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::UnpackEnds<float>>&);
template void for_each_on_gpu(Device&, Index, const flow::NoteNetLoad<float>&);
template void reduce_on_gpu(Device&, Index, const flow::SumMeansAtEnds<float>&, double*);
template void for_each_on_gpu(Device&, Index, const flow::NoteRise<float>&);
template void for_each_on_gpu(Device&, Index, const flow::RaiseBlock<float>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ExtendAcrossCut<float>>&);
template void for_each_on_gpu(Device&, Index, const flow::ForwardSubstituteReduced<double>&);
template void for_each_on_gpu(Device&, Index, const flow::SolveCyclicClosure<double>&);
template void for_each_on_gpu(Device&, Index, const flow::BackSubstituteReduced<double>&);
template void for_each_on_gpu(Device&, Index, const flow::SolveCuts<double>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::PackEnds<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::UnpackEnds<double>>&);
template void for_each_on_gpu(Device&, Index, const flow::NoteNetLoad<double>&);
template void reduce_on_gpu(Device&, Index, const flow::SumMeansAtEnds<double>&, double*);
template void for_each_on_gpu(Device&, Index, const flow::NoteRise<double>&);
template void for_each_on_gpu(Device&, Index, const flow::RaiseBlock<double>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ExtendAcrossCut<double>>&);
template void for_each_on_gpu(Device&, Index, const flow::FactorReducedSystem<flow::PoissonSystem>&);
template void for_each_on_gpu(Device&, Index, const flow::FactorReducedSystem<flow::CutSystem>&);

}  // namespace a2
