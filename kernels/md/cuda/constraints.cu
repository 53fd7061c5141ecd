// The GPU's instances of the integrator's passes for a system with constraints.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/device/unless.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "kernels/md/integrate/fire.hpp"
#include "kernels/md/integrate/group_motion.hpp"

namespace a2 {

template <class Work>
using ForAnyClusters = Unless<md::ForConstraintClusters<Work>>;
template <class Work>
using ForTriangles = Unless<md::ForConstraintClusters<Work, md::ClusterShapes::triangles>>;

template void for_each_on_gpu(Device&, Index, const Unless<md::ProposeMoves<md::KickAndDrift<md::Friction::none>>>&);
template void for_each_on_gpu(Device&, Index,
                              const Unless<md::ProposeMoves<md::KickAndDrift<md::Friction::langevin>>>&);
template void for_each_on_gpu(Device&, Index, const Unless<md::ProposeMoves<md::FireMover>>&);
template void for_each_on_gpu(Device&, Index, const md::ForConstraintClusters<md::ConstrainForces>&);
template void for_each_on_gpu(Device&, Index, const md::ForConstraintClusters<md::TallyConstraints>&);
template void for_each_on_gpu(Device&, Index, const Unless<md::ProposeMoves<md::KickAndDriftGroups>>&);
template void reduce_on_gpu(Device&, Index, const ForAnyClusters<md::MoveConstrained>&, double*);
template void reduce_on_gpu(Device&, Index, const ForTriangles<md::MoveConstrained>&, double*);
template void reduce_on_gpu(Device&, Index, const ForAnyClusters<md::KickConstrained>&, double*);
template void reduce_on_gpu(Device&, Index, const ForTriangles<md::KickConstrained>&, double*);
template void reduce_on_gpu(Device&, Index, const md::ForConstraintClusters<md::ConstraintError>&, double*);

}  // namespace a2
