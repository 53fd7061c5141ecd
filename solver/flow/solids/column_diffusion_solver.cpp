#include "solver/flow/solids/column_diffusion_solver.hpp"

#include "solver/flow/stepping/implicit_diffusion.hpp"

namespace a2::flow {

template <class Real>
ColumnDiffusion<Real>::Buffers::Buffers(Allocator& allocator, const FlowModel& model,
                                        const Decomposition& decomposition, int rank)
    : slabs(decomposition.block_of(rank).ranks.size()),
      columns(decomposition.block_of(rank).columns.size() * model.grid.y.cells()),
      lines(columns * model.transported_fields()),
      rows(allocator, "the diffusion's rows", Index{model.transported_fields()} * model.grid.z.cells()),
      coupling(allocator, "the diffusion's columns", lines * (decomposition.subdomain_of(rank).z.size() + 1)),
      pivots(allocator, "the diffusion's columns", 2 * lines * decomposition.subdomain_of(rank).z.size()),
      interfaces(allocator, "the diffusion's interfaces", 2 * lines, Placement::exchanged),
      complements(allocator, "the diffusion's interfaces", 3 * lines * slabs, Placement::exchanged) {}

template <class Real>
ColumnDiffusion<Real>::ColumnDiffusion(comm::ParallelContext& context, const ImmersedGrid& grid,
                                       const Decomposition& decomposition, const FlowBackend<Real>& backend)
    : device_(context.device()),
      backend_(backend),
      fields_(backend.transported()),
      planes_(grid.model().grid.z.cells()),
      first_plane_(grid.cells()[2].begin),
      slab_in_block_(context.rank() - decomposition.block_of(context.rank()).ranks.begin),
      buffers_(device_, grid.model(), decomposition, context.rank()),
      share_complements_(context,
                         messages_of_complements(decomposition.block_of(context.rank()).ranks, context.rank())),
      interface_solver_(context, decomposition, buffers_.slabs, {{0, buffers_.lines}},
                        {buffers_.interfaces.data(), buffers_.interfaces.data() + buffers_.lines}) {
  upload(device_, buffers_.rows, diffusion_rows(grid.model()));
  CellRanges faces = grid.cells();
  ++faces[2].end;
  std::vector<Real> coupling;
  for (int field = 0; field < std::ssize(fields_); ++field) {
    ImmersedGrid::for_each_in(faces, [&](const GridPoint& point) {
      coupling.push_back(static_cast<Real>(coupling_along_z(grid, field, point)));
    });
  }
  upload(device_, buffers_.coupling, coupling);
}

template <class Real>
void ColumnDiffusion<Real>::count_memory(MemoryTally& tally, const FlowModel& model,
                                         const Decomposition& decomposition) {
  const Buffers buffers(tally, model, decomposition, 0);
  InterfaceSolver<Real>::count_memory(tally, decomposition, {{0, buffers.lines}});
}

template <class Real>
comm::Messages ColumnDiffusion<Real>::messages_of_complements(Range block, int rank) const {
  const auto of_rank = [&](Index owner) {
    return std::span(complements().member(owner - block.begin, 0), 3 * buffers_.lines);
  };
  comm::Messages messages;
  for (Index peer = block.begin; peer < block.end; ++peer) {
    if (peer == rank) continue;
    messages.sends.emplace_back(peer, of_rank(rank));
    messages.receives.emplace_back(peer, of_rank(peer));
  }
  return messages;
}

template <class Real>
ColumnSweep<Real> ColumnDiffusion<Real>::sweep_of(int field, RkStage stage) const {
  const Slab<Real>& slab = backend_.slab();
  const Index first_line = field * buffers_.columns;
  const Strides dense{slab.nx, buffers_.columns};
  const Strides one_plane{slab.nx, 0};
  Real* const pivots = buffers_.pivots.data() + 2 * first_line * slab.nz;
  const auto complement = [&](int member) {
    return Field<double>{complements().member(slab_in_block_, member) + first_line, one_plane};
  };
  return {.field = fields_[field],
          .which = field,
          .first_plane = first_plane_,
          .system = {buffers_.rows.data(), planes_, slab.controls, stage},
          .inertia = backend_.solids()->lists().inertia.of(slab, field),
          .coupling = {buffers_.coupling.data() + first_line * (slab.nz + 1), dense},
          .inverse = {pivots, dense},
          .fill_in = {pivots + buffers_.columns * slab.nz, dense},
          .low = {buffers_.interfaces.data() + first_line, one_plane},
          .high = {buffers_.interfaces.data() + buffers_.lines + first_line, one_plane},
          .low_excess = complement(0),
          .off_diagonal = complement(1),
          .high_excess = complement(2)};
}

template <class Real>
void ColumnDiffusion<Real>::solve(RkStage stage) {
  if (stage.is_bare_projection()) return;
  const auto sweep_in_stage = [&](int field) { return sweep_of(field, stage); };
  device_.phases().enter("implicit diffusion");
  device_.zero(buffers_.interfaces.data(), buffers_.interfaces.bytes());
  device_.zero(complements().member(slab_in_block_, 0), 3 * buffers_.lines * sizeof(double));
  sweep_fields<EliminateColumns<Real>>(device_, backend_.slab(), std::ssize(fields_), sweep_in_stage);
  device_.phases().enter("exchange");
  share_complements_.run();
  interface_solver_.factor(complements());
  interface_solver_.solve();
  device_.phases().enter("implicit diffusion");
  sweep_fields<SubstituteColumns<Real>>(device_, backend_.slab(), std::ssize(fields_), sweep_in_stage);
}

template class ColumnDiffusion<float>;
template class ColumnDiffusion<double>;

}  // namespace a2::flow
