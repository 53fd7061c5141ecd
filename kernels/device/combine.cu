#include "kernels/device/combine.cuh"

namespace a2 {
namespace {

constexpr int threads = 512;

__global__ void combine_all(Combine how, const double* partials, Index count, double* result) {
  double total = 0;
  for (Index n = threadIdx.x; n < count; n += threads) total = combine(how, total, partials[n]);
  total = combine_in_block<threads>(how, total);
  if (threadIdx.x == 0) *result = total;
}

}  // namespace

void combine_partials(cudaStream_t stream, Combine how, const double* partials, Index count, double* result) {
  launch(combine_all, {1, threads}, stream, how, partials, count, result);
}

template void for_each_on_gpu(Device&, Index, const CombineRows&);

}  // namespace a2
