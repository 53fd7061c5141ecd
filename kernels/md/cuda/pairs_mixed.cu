// The GPU's pair kernels in mixed precision.
#include "kernels/md/cuda/pair_kernel.cuh"

namespace a2::md {

template void sum_pairs_on_gpu(Device&, const AtomPairPass<float>&, const PairEvaluator<float>&, Thermo);

}  // namespace a2::md
