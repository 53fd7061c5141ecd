#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/cuda/statistics/cell_sums.cuh"
#include "kernels/flow/statistics/centred.hpp"
#include "kernels/flow/statistics/in_fluid.hpp"
#include "kernels/flow/statistics/planes.hpp"
#include "kernels/flow/statistics/sides.hpp"

namespace a2::flow {

template void CellSums::add_over_x_on_gpu(const FluidMomentsAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<ScalarMomentsAt<float>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<SubgridMomentsAt<float>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<WallShearAt<float>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<ScalarJumpAt<float>>&, double, Index);
template void CellSums::add_on_gpu(const FluidShareAt<float>&, double, Index);
template void CellSums::add_on_gpu(const InFluid<CentredMomentsAt<float>>&, double, Index);
template void CellSums::add_on_gpu(const InFluid<ScalarAndSquareAt<float>>&, double, Index);

template void CellSums::add_over_x_on_gpu(const FluidMomentsAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<ScalarMomentsAt<double>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<SubgridMomentsAt<double>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<WallShearAt<double>>&, double, Index);
template void CellSums::add_over_x_on_gpu(const InFluid<ScalarJumpAt<double>>&, double, Index);
template void CellSums::add_on_gpu(const FluidShareAt<double>&, double, Index);
template void CellSums::add_on_gpu(const InFluid<CentredMomentsAt<double>>&, double, Index);
template void CellSums::add_on_gpu(const InFluid<ScalarAndSquareAt<double>>&, double, Index);

}  // namespace a2::flow

namespace a2 {

template void reduce_on_gpu(Device&, Index, const flow::LargestDivergence<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::LargestDivergence<double>&, double*);

}  // namespace a2
