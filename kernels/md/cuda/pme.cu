// The GPU's instances of PME's functors. Charge spreading and force interpolation are in cuda_pme_grid.cu.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/pme/general_influence.hpp"
#include "kernels/md/pme/halo_reduction.hpp"
#include "kernels/md/pme/influence_function.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const InBox<md::ReduceHalos<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::ReduceHalos<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::FillHalos<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::FillHalos<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::RepackModes<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::RepackModes<double>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::Convolve<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::Convolve<double>>&);
template void for_each_on_gpu(Device&, Index, const md::TabulateInfluence<float>&);
template void for_each_on_gpu(Device&, Index, const md::TabulateInfluence<double>&);
template void reduce_on_gpu(Device&, Index, const md::ReciprocalEnergy<float>&, double*);
template void reduce_on_gpu(Device&, Index, const md::ReciprocalEnergy<double>&, double*);

template void for_each_on_gpu(Device&, Index, const InBox<md::ConvolveInGeneral<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<md::ConvolveInGeneral<double>>&);
template void reduce_on_gpu(Device&, Index, const md::ReciprocalEnergyInGeneral<float>&, double*);
template void reduce_on_gpu(Device&, Index, const md::ReciprocalEnergyInGeneral<double>&, double*);
template void for_each_on_gpu(Device&, Index, const md::TallyPotential<float>&);
template void for_each_on_gpu(Device&, Index, const md::TallyPotential<double>&);

}  // namespace a2
