// The GPU's instances of the functors that measure structure and motion.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/analysis/displacements.hpp"
#include "kernels/md/analysis/group_sums.hpp"
#include "kernels/md/analysis/heat_current.hpp"
#include "kernels/md/analysis/layer_sums.hpp"
#include "kernels/md/analysis/local_density.hpp"
#include "kernels/md/analysis/tracers.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::CountInCells&);
template void for_each_on_gpu(Device&, Index, const md::SetOrigins&);
template void for_each_on_gpu(Device&, Index, const md::ListTracers&);
template void reduce_on_gpu(Device&, Index, const md::SumDisplacements&, double*);
template void reduce_on_gpu(Device&, Index, const md::SumMassMoments&, double*);

template void reduce_on_gpu(Device&, Index, const md::SumGroup&, double*);
template void reduce_on_gpu(Device&, Index, const md::SumHeatCurrent&, double*);
template void reduce_on_gpu(Device&, Index, const md::LargestLayerParts&, double*);
template void for_each_on_gpu(Device&, Index, const md::AddToLayers&);
template void for_each_on_gpu(Device&, Index, const md::TakeSums&);

}  // namespace a2
