#include "solver/flow/stepping/implicit_diffusion.hpp"

#include <numeric>

namespace a2::flow {
namespace {

/// The row of w on face k. On a boundary w is given, so that row is decoupled and adds to its neighbour's excess.
DiffusionRow row_on_face(const Axis& z, int k, double viscosity) {
  if (z.is_boundary(k)) return {.height = 1, .below = 0, .above = 0, .off_diagonal = 0, .excess = 0};
  const double below = viscosity / z.width(k - 1);
  const double above = viscosity / z.width(k);
  return {z.gap(k), below, above, z.is_boundary(k - 1) ? 0 : below,
          (z.is_boundary(k - 1) ? below : 0) + (z.is_boundary(k + 1) ? above : 0)};
}

DiffusionRow row_at_centre(const FlowModel& model, int field, int k) {
  const Axis& z = model.grid.z;
  const double below = model.diffusivity(field) / z.gap(k);
  const double above = model.diffusivity(field) / z.gap(k + 1);
  // A ghost cell changes by as much as its neighbour: the other way for Dirichlet, and the same way for Neumann.
  const auto excess = [&](int side, double conductance) {
    return z.is_boundary(k + side) && ghost_rule(model, field, 2, side).inner < 0 ? 2 * conductance : 0;
  };
  return {z.width(k), below, above, z.is_boundary(k) ? 0 : below, excess(0, below) + excess(1, above)};
}

/// Each field has one matrix, for all its columns in a block.
Matrices matrices_of_fields(const FlowModel& model, const Block& block) {
  const Index columns = block.columns.size() * model.grid.y.cells();
  return {{0, model.transported_fields() * columns}, columns};
}

std::vector<Index> cut_into_groups(const Block& block, Index planes, Index groups_in_slab) {
  std::vector<Index> cuts{0};
  for (Index rank = block.ranks.begin; rank < block.ranks.end; ++rank) {
    const Range slab = block.rows_of({rank, rank + 1}, planes);
    for (Index n = 0; n < groups_in_slab; ++n)
      cuts.push_back(slab.begin + even_share(slab.size(), groups_in_slab, n).end);
  }
  return cuts;
}

std::vector<Index> cut_at_each(Range planes) {
  std::vector<Index> cuts(planes.size() + 1);
  std::iota(cuts.begin(), cuts.end(), planes.begin);
  return cuts;
}

}  // namespace

std::vector<DiffusionRow> diffusion_rows(const FlowModel& model) {
  std::vector<DiffusionRow> rows;
  for (int field = 0; field < model.transported_fields(); ++field) {
    for (int k = 0; k < model.grid.z.cells(); ++k) {
      rows.push_back(field == 2 ? row_on_face(model.grid.z, k, model.diffusivity(2)) : row_at_centre(model, field, k));
    }
  }
  return rows;
}

template <class Real>
ImplicitDiffusion<Real>::Buffers::Buffers(Allocator& allocator, const FlowModel& model,
                                          const Decomposition& decomposition, int rank)
    : matrices(matrices_of_fields(model, decomposition.block_of(rank))),
      groups_in_slab(static_cast<Index>(std::sqrt(model.grid.z.cells() / decomposition.block_of(rank).ranks.size()))),
      groups(groups_in_slab * decomposition.block_of(rank).ranks.size()),
      rows(allocator, "the diffusion's rows", matrices.count() * model.grid.z.cells()),
      group_cuts(allocator, "the diffusion's rows", groups + 1),
      group_complements(allocator, "the diffusion's rows", matrices.count() * groups),
      slab_factors(allocator, decomposition.subdomain_of(rank).z.size(), matrices),
      interfaces(allocator, "the diffusion's interfaces", 2 * matrices.lines.size(), Placement::exchanged) {}

template <class Real>
ImplicitDiffusion<Real>::ImplicitDiffusion(comm::ParallelContext& context, const FlowModel& model,
                                           const Decomposition& decomposition, const FlowBackend<Real>& backend)
    : device_(context.device()),
      slab_(backend.slab()),
      fields_(backend.transported()),
      planes_(model.grid.z.cells()),
      slab_in_block_(context.rank() - decomposition.block_of(context.rank()).ranks.begin),
      buffers_(device_, model, decomposition, context.rank()),
      interface_solver_(context, decomposition, buffers_.groups, buffers_.matrices,
                        {buffers_.interfaces.data(), buffers_.interfaces.data() + buffers_.matrices.lines.size()}) {
  upload(device_, buffers_.rows, diffusion_rows(model));
  upload(device_, buffers_.group_cuts,
         cut_into_groups(decomposition.block_of(context.rank()), planes_, buffers_.groups_in_slab));
  buffers_.slab_factors.set_cuts(device_, cut_at_each(decomposition.subdomain_of(context.rank()).z));
}

template <class Real>
void ImplicitDiffusion<Real>::count_memory(MemoryTally& tally, const FlowModel& model,
                                           const Decomposition& decomposition) {
  const Buffers buffers(tally, model, decomposition, 0);
  InterfaceSolver<Real>::count_memory(tally, decomposition, buffers.matrices);
}

template <class Real>
void ImplicitDiffusion<Real>::factor(const DiffusionSystem& system) {
  const PlaneGroups groups{buffers_.group_cuts.data(), buffers_.groups, buffers_.group_complements.data()};
  const Range own{slab_in_block_ * buffers_.groups_in_slab, (slab_in_block_ + 1) * buffers_.groups_in_slab};
  for_each(device_, buffers_.group_complements.size(), ReduceGroups{system, groups});
  for_each(device_, own.size() * buffers_.matrices.count(),
           FactorGroups{system, groups, own, buffers_.slab_factors.factors()});
  interface_solver_.factor(groups);
}

template <class Real>
void ImplicitDiffusion<Real>::solve(RkStage stage) {
  if (stage.is_bare_projection()) return;
  const Matrices& matrices = buffers_.matrices;
  const DiffusionSystem system{buffers_.rows.data(), planes_, slab_.controls, stage};
  const auto sweep_of = [&](Index field) {
    Real* const low = buffers_.interfaces.data() + field * matrices.lines_each;
    return DiffusionSweep<Real>{fields_[field],
                                field,
                                system,
                                buffers_.slab_factors.factors(),
                                {low, {slab_.nx, 0}},
                                {low + matrices.lines.size(), {slab_.nx, 0}}};
  };
  device_.phases().enter("implicit diffusion");
  factor(system);
  device_.zero(buffers_.interfaces.data(), buffers_.interfaces.bytes());
  sweep_fields<DiffuseUpwards<Real>>(device_, slab_, std::ssize(fields_), sweep_of);

  interface_solver_.solve();

  device_.phases().enter("implicit diffusion");
  sweep_fields<DiffuseDownwards<Real>>(device_, slab_, std::ssize(fields_), sweep_of);
}

template class ImplicitDiffusion<float>;
template class ImplicitDiffusion<double>;

}  // namespace a2::flow
