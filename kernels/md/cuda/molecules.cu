// The GPU's instances of the functors for bonded partners and bonded forces.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/bonded/bonded_forces.hpp"
#include "kernels/md/bonded/bonded_partners.hpp"

namespace a2 {

template void for_each_on_gpu(Device&, Index, const md::HashAtoms&);
template void reduce_on_gpu(Device&, Index, const md::FindPartners&, double*);
template void reduce_on_gpu(Device&, Index, const md::FindOverlongTerms&, double*);
template void for_each_on_gpu(Device&, Index, const md::ListCentres&);
template void for_each_on_gpu(Device&, Index, const md::PlaceCharges<float>&);
template void for_each_on_gpu(Device&, Index, const md::PlaceCharges<double>&);
template void for_each_on_gpu(Device&, Index, const md::AddBondedForces&);
template void for_each_on_gpu(Device&, Index, const md::TallyBondedTerms&);
template void reduce_on_gpu(Device&, Index, const md::AddBondedForces&, double*);

}  // namespace a2
