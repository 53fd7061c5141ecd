// The GPU's kernels for the functors of kernels/md/integrate.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/device/unless.hpp"
#include "kernels/md/integrate/fire.hpp"
#include "kernels/md/integrate/thermostat_barostat.hpp"
#include "kernels/md/integrate/velocities.hpp"
#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2 {

using NewtonMover = md::KickAndDrift<md::Friction::none>;
using LangevinMover = md::KickAndDrift<md::Friction::langevin>;

template void for_each_on_gpu(Device&, Index, const md::RebuildCheck&);
template void for_each_on_gpu(Device&, Index, const md::ResetDisplacements&);
template void for_each_on_gpu(Device&, Index, const Unless<md::CoupleBeforeStep>&);
template void for_each_on_gpu(Device&, Index, const Unless<md::CoupleAfterStep>&);
template void for_each_on_gpu(Device&, Index, const Unless<md::ScaleVelocities>&);
template void for_each_on_gpu(Device&, Index, const Unless<md::ReflectOffWalls>&);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<NewtonMover, md::Packing::separate>>&, double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<NewtonMover, md::Packing::fused>>&, double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<LangevinMover, md::Packing::separate>>&,
                            double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<LangevinMover, md::Packing::fused>>&, double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::HalfKick>&, double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::NextMove>&, double*);
template void for_each_on_gpu(Device&, Index, const md::DrawVelocities&);
template void reduce_on_gpu(Device&, Index, const md::SumMomentum&, double*);
template void for_each_on_gpu(Device&, Index, const md::AdjustVelocities&);
template void reduce_on_gpu(Device&, Index, const md::SumForFire&, double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<md::FireMover, md::Packing::separate>>&,
                            double*);
template void reduce_on_gpu(Device&, Index, const Unless<md::MoveFreely<md::FireMover, md::Packing::fused>>&, double*);

}  // namespace a2
