// The GPU's pair kernels in double precision.
#include "kernels/md/cuda/pair_kernel.cuh"

namespace a2::md {

template void sum_pairs_on_gpu(Device&, const AtomPairPass<double>&, const PairEvaluator<double>&, Thermo);

}  // namespace a2::md
