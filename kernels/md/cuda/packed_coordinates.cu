// The GPU's kernels for packing coordinates, and for the other functors that read them.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/pair/embedded_atom.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::PlaceAtoms<float>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceAtoms<double>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceGhosts<float>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceGhosts<double>&);
template void for_each_on_gpu(Device&, Index, const md::PackSlopes<float>&);
template void for_each_on_gpu(Device&, Index, const md::PackSlopes<double>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceSlopes<float>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceSlopes<double>&);
template void for_each_on_gpu(Device&, Index, const md::TallyEmbedding<float>&);
template void for_each_on_gpu(Device&, Index, const md::TallyEmbedding<double>&);
template void reduce_on_gpu(Device&, Index, const md::Embed<float>&, double*);
template void reduce_on_gpu(Device&, Index, const md::Embed<double>&, double*);

}  // namespace a2
