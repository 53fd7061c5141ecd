#include "solver/flow/stepping/halos.hpp"

namespace a2::flow {
namespace {

template <class Real>
comm::Messages plane_messages(int rank, Range block, bool is_periodic, const SlabCells& slab,
                              const std::vector<Field<Real>>& fields, Index displacement) {
  const PlaneLayout layout(slab, cache_line<Real>);
  const auto add_plane = [&](std::vector<comm::Message>& messages, Index peer, int k) {
    for (const Field<Real>& field : fields)
      messages.emplace_back(peer, std::span(field.plane(k) + displacement - layout.lead, layout.size));
  };
  const bool has_below = is_periodic || rank > block.begin;
  const bool has_above = is_periodic || rank < block.end - 1;
  const Index below = rank > block.begin ? rank - 1 : block.end - 1;
  const Index above = rank < block.end - 1 ? rank + 1 : block.begin;

  // Upward messages come first in both lists: with one or two ranks on a periodic z, `below` is also `above`.
  comm::Messages messages;
  if (has_above) add_plane(messages.sends, above, slab.nz - 1);
  if (has_below) add_plane(messages.receives, below, -1);
  if (has_below) add_plane(messages.sends, below, 0);
  if (has_above) add_plane(messages.receives, above, slab.nz);
  return messages;
}

}  // namespace

Index bytes_of_a_halo_plane(const FlowModel& model, const Subdomain& part) {
  return model.with_real([&]<class Real>(Real) {
    return PlaneLayout(cells_of(model, part), cache_line<Real>).size * Index{sizeof(Real)};
  });
}

template <class Real>
Halos<Real>::Halos(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
                   const FlowBackend<Real>& backend, const std::vector<Field<Real>>& fields, GhostsOf what)
    : phases_(context.device().phases()), backend_(backend), what_(what) {
  const Range block = decomposition.block_of(context.rank()).ranks;
  for (const Index displacement : what == GhostsOf::state ? backend.displacements() : std::vector<Index>(1)) {
    planes_.try_emplace(displacement, context,
                        plane_messages(context.rank(), block, grid.z.periodic(), backend.slab(), fields, displacement));
  }
  if (decomposition.is_cut_in_x()) columns_.emplace(context, grid, decomposition, backend.slab(), fields);
}

template <class Real>
void Halos<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition,
                               Index fields, GhostsOf what) {
  const Subdomain part = decomposition.subdomain_of(0);
  if (decomposition.is_cut_in_x()) return HaloColumns<Real>::count_memory(tally, cells_of(model, part), fields);

  // Under the z cut, a plane of each field goes each way between an island and each of its neighbours.
  const std::vector<Range>& islands = decomposition.islands();
  if (islands.size() == 1) return;
  const Index neighbours = islands.size() > 2 || model.grid.z.periodic() ? 2 : 1;
  for (int displacements = what == GhostsOf::state && !adjusts_prediction(model) ? 2 : 1; displacements > 0;
       --displacements) {
    comm::StripedExchange::count_memory(tally, islands.front().size(), 2 * neighbours * fields,
                                        bytes_of_a_halo_plane(model, part));
  }
}

template <class Real>
void Halos<Real>::start() {
  phases_.enter("exchange");
  planes_.at(displacement()).start();
  for (const int side : {0, 1}) backend_.boundaries().fill_end(what_, side);
  if (columns_) columns_->start(displacement());
}

template <class Real>
void Halos<Real>::finish() {
  phases_.enter("exchange");
  planes_.at(displacement()).finish();
  if (columns_) columns_->finish(displacement());
}

template class Halos<float>;
template class Halos<double>;

}  // namespace a2::flow
