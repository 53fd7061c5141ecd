#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/statistics/extremes.hpp"
#include "kernels/flow/statistics/probes.hpp"
#include "kernels/flow/statistics/spectra.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const flow::GatherLines<float>&);
template void for_each_on_gpu(Device&, Index, const flow::GatherLines<double>&);
template void for_each_on_gpu(Device&, Index, const flow::SumPower&);
template void for_each_on_gpu(Device&, Index, const flow::ReadProbes<float>&);
template void for_each_on_gpu(Device&, Index, const flow::ReadProbes<double>&);
template void reduce_on_gpu(Device&, Index, const flow::DeparturesFrom<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::DeparturesFrom<double>&, double*);

}  // namespace a2
