// The GPU's instances of the solids' functors.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/flow/cuda/march.cuh"
#include "kernels/flow/solids/column_diffusion.hpp"
#include "kernels/flow/solids/cut_scalars.hpp"
#include "kernels/flow/solids/leak.hpp"
#include "kernels/flow/solids/sums.hpp"

namespace a2::flow {

template void sweep_fields_on_gpu(Device&, const Slab<float>&, const FieldSweeps<EliminateColumns<float>>&);
template void sweep_fields_on_gpu(Device&, const Slab<float>&, const FieldSweeps<SubstituteColumns<float>>&);
template void sweep_fields_on_gpu(Device&, const Slab<double>&, const FieldSweeps<EliminateColumns<double>>&);
template void sweep_fields_on_gpu(Device&, const Slab<double>&, const FieldSweeps<SubstituteColumns<double>>&);

}  // namespace a2::flow

namespace a2 {

template void for_each_on_gpu(Device&, Index, const flow::FactorReducedSystem<flow::SlabComplements>&);
template void for_each_on_gpu(Device&, Index, const flow::SumSection&);
template void reduce_on_gpu(Device&, Index, const flow::LargestSectionFlux&, double*);
template void for_each_on_gpu(Device&, Index, const flow::NoteLeak&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::SumLineOfFaces<float>>&);
template void for_each_on_gpu(Device&, Index, const InBox<flow::SumLineOfFaces<double>>&);

template void for_each_on_gpu(Device&, Index, const flow::ForceVelocity<float>&);
template void for_each_on_gpu(Device&, Index, const flow::PredictCutScalars<float>&);
template void for_each_on_gpu(Device&, Index, const flow::ClearEddyViscosity<float>&);
template void for_each_on_gpu(Device&, Index, const flow::RefreshGiven<float>&);
template void for_each_on_gpu(Device&, Index, const flow::MultiplySparse<float>&);
template void for_each_on_gpu(Device&, Index, const flow::SumLinks<float>&);
template void reduce_on_gpu(Device&, Index, const flow::ForceVelocity<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumImbalance<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumTerms<float>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::LargestLeak<float>&, double*);

template void for_each_on_gpu(Device&, Index, const flow::ForceVelocity<double>&);
template void for_each_on_gpu(Device&, Index, const flow::PredictCutScalars<double>&);
template void for_each_on_gpu(Device&, Index, const flow::ClearEddyViscosity<double>&);
template void for_each_on_gpu(Device&, Index, const flow::RefreshGiven<double>&);
template void for_each_on_gpu(Device&, Index, const flow::MultiplySparse<double>&);
template void for_each_on_gpu(Device&, Index, const flow::SumLinks<double>&);
template void reduce_on_gpu(Device&, Index, const flow::ForceVelocity<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumImbalance<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::SumTerms<double>&, double*);
template void reduce_on_gpu(Device&, Index, const flow::LargestLeak<double>&, double*);

}  // namespace a2
