#include "kernels/device/launch.cuh"
#include "kernels/poisson/chain.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const CondenseChain&);
template void for_each_on_gpu(Device&, Index, const CloseRing&);
template void for_each_on_gpu(Device&, Index, const ExpandChain&);

}  // namespace a2
