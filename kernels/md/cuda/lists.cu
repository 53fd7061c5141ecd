// The GPU's kernels for migration, ghosts and sorting.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/md/atoms/occupancy.hpp"
#include "kernels/md/atoms/pair_counts.hpp"
#include "kernels/md/atoms/rebuild.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::WrapCentres&);
template void for_each_on_gpu(Device&, Index, const md::CountLeavingAtoms&);
template void for_each_on_gpu(Device&, Index, const md::PackLeavingAtoms&);
template void for_each_on_gpu(Device&, Index, const md::CountAtomsAndImages&);
template void for_each_on_gpu(Device&, Index, const md::SortAtoms&);
template void for_each_on_gpu(Device&, Index, const md::ListAtomsAndImages&);
template void for_each_on_gpu(Device&, Index, const md::PackGhosts&);
template void for_each_on_gpu(Device&, Index, const md::SamplePairs&);
template void for_each_on_gpu(Device&, Index, const md::CountOccupancy<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::CountOccupancy<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::CountBins<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::CountBins<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::FillBins<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::FillBins<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::OrderBins<md::Ghosts>&);

}  // namespace a2
