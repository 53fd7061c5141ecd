// The GPU's kernels for groups, for external forces, and for deformations that are not the barostat's.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/device/unless.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "kernels/md/external/external_forces.hpp"
#include "kernels/md/integrate/deformation.hpp"
#include "kernels/md/integrate/group_motion.hpp"

namespace a2 {

template <md::Packing packing>
using MoveGroups = Unless<md::MoveFreely<md::KickAndDriftGroups, packing>>;

template void reduce_on_gpu(Device&, Index, const MoveGroups<md::Packing::separate>&, double*);
template void reduce_on_gpu(Device&, Index, const MoveGroups<md::Packing::fused>&, double*);
template void for_each_on_gpu(Device&, Index, const Unless<md::ScaleGroupVelocities>&);
template void reduce_on_gpu(Device&, Index, const Unless<md::SumKineticByGroup>&, double*);
template void for_each_on_gpu(Device&, Index, const md::DriveGroups&);

template void for_each_on_gpu(Device&, Index, const md::AddExternalForces&);
template void reduce_on_gpu(Device&, Index, const md::AddExternalForces&, double*);
template void for_each_on_gpu(Device&, Index, const md::TallyExternalForces&);
template void for_each_on_gpu(Device&, Index, const md::ForConstraintClusters<md::HoldDrivenAtoms>&);
template void for_each_on_gpu(Device&, Index, const md::SetAnchors&);
template void reduce_on_gpu(Device&, Index, const md::SumGroupForce&, double*);
template void for_each_on_gpu(Device&, Index, const Unless<md::MoveIndenter>&);

template void for_each_on_gpu(Device&, Index, const md::DeformBox&);
template void for_each_on_gpu(Device&, Index, const md::DeformPositions&);
template void for_each_on_gpu(Device&, Index, const md::FlipImages&);

}  // namespace a2
