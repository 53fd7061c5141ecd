#include "kernels/flow/cuda/statistics/cell_sums.cuh"
#include "kernels/flow/statistics/budget.hpp"

namespace a2::flow {

template void CellSums::add_over_x_on_gpu(const VelocityAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const VelocityAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ResolvedBudgetAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ResolvedBudgetAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const SubgridWorkAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const SubgridWorkAt<double>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ForcesWorkAt<float>&, double, Index);
template void CellSums::add_over_x_on_gpu(const ForcesWorkAt<double>&, double, Index);

}  // namespace a2::flow
