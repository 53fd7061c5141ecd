// The GPU's instances of the functors that measure structure and motion.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/analysis/displacements.hpp"
#include "kernels/md/analysis/local_density.hpp"
#include "kernels/md/analysis/tracers.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::CountInCells&);
template void for_each_on_gpu(Device&, Index, const md::SetOrigins&);
template void for_each_on_gpu(Device&, Index, const md::ListTracers&);
template void reduce_on_gpu(Device&, Index, const md::SumDisplacements&, double*);
template void reduce_on_gpu(Device&, Index, const md::SumMassMoments&, double*);

}  // namespace a2
