// The GPU's kernels for migration, ghosts and sorting.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/md/atoms/bins.hpp"
#include "kernels/md/atoms/images.hpp"
#include "kernels/md/atoms/migration.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::WrapAtoms&);
template void for_each_on_gpu(Device&, Index, const md::PackLeavingAtoms&);
template void for_each_on_gpu(Device&, Index, const md::FindImages&);
template void for_each_on_gpu(Device&, Index, const md::PackGhosts&);
template void for_each_on_gpu(Device&, Index, const md::CountBins<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::CountBins<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::FillBins<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::FillBins<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::OrderBins<md::MigratedAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::OrderBins<md::Ghosts>&);
template void for_each_on_gpu(Device&, Index, const md::GatherColumn<Xyz>&);
template void for_each_on_gpu(Device&, Index, const md::GatherColumn<md::Identity>&);

}  // namespace a2
