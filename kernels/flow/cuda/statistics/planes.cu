#include "kernels/flow/cuda/statistics/cell_sums.cuh"
#include "kernels/flow/statistics/planes.hpp"
#include "kernels/flow/statistics/sides.hpp"

namespace a2::flow {

template void CellSums::add_over_x_on_gpu(const ScalarMomentsAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ScalarMomentsAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const SubgridMomentsAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const SubgridMomentsAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const FaceFlowAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const FaceFlowAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const WallShearAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const WallShearAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ScalarJumpAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ScalarJumpAt<double>&, double, Index);

}  // namespace a2::flow
