#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/boundaries/cuts.hpp"
#include "kernels/flow/boundaries/outflow_split.hpp"
#include "kernels/flow/boundaries/patches.hpp"
#include "kernels/flow/boundaries/wall_model.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const InBox<flow::FillGhosts<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ConvectiveOutflow<float>>&);
template void for_each_on_gpu(Device&, Index, const flow::BalanceOutflow<float>&);
template void for_each_on_gpu(Device&, Index, const flow::ApplyOpenings<float>&);
template void reduce_on_gpu(Device&, Index, const flow::SumOutflow<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumOverVolume<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumOverOpenFaces<float>&, double*);
template void for_each_on_gpu(Device&, Index, const flow::SplitOutflow<float>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ImposeWallStress<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::HoldCuts<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ReleaseCut<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::PackColumn<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::UnpackColumn<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::FillGhosts<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ConvectiveOutflow<double>>&);
template void for_each_on_gpu(Device&, Index, const flow::BalanceOutflow<double>&);
template void for_each_on_gpu(Device&, Index, const flow::ApplyOpenings<double>&);
template void reduce_on_gpu(Device&, Index, const flow::SumOutflow<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumOverVolume<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumOverOpenFaces<double>&, double*);
template void for_each_on_gpu(Device&, Index, const flow::SplitOutflow<double>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ImposeWallStress<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::HoldCuts<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ReleaseCut<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::PackColumn<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::UnpackColumn<double>>&);

}  // namespace a2
