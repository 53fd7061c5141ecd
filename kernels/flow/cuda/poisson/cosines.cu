#include "kernels/device/cuda/launch.cuh"
#include "kernels/flow/poisson/cosines.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const InBox<flow::ToCosines<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::FromCosines<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::ToCosines<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::FromCosines<double>>&);

}  // namespace a2
