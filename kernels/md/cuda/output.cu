// The GPU's instances of the functors that pack output.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/md/output/frame_atoms.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::PackFrame<float>&);
template void for_each_on_gpu(Device&, Index, const md::PackFrame<double>&);

template void for_each_on_gpu(Device&, Index, const md::MeasureAtoms&);

}  // namespace a2
