#include "kernels/device/reduce.cuh"
#include "kernels/statistics/extremes.hpp"
#include "kernels/statistics/probes.hpp"
#include "kernels/statistics/spectra.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const LoadLines&);
template void for_each_on_gpu(Device&, Index, const AddPower&);
template void for_each_on_gpu(Device&, Index, const ReadTaps&);
template void reduce_on_gpu(Device&, Index, const DeparturesFrom&, std::array<double, 2>*);

}  // namespace a2
