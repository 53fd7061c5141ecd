// The halo exchange between neighbouring slabs and blocks.
#pragma once

#include <map>

#include "solver/comm/striped_exchange.hpp"
#include "solver/flow/stepping/halo_columns.hpp"

namespace a2::flow {

/// The size of the message that holds one plane of a field, with its ghost cells.
Index bytes_of_a_halo_plane(const FlowModel& model, const Subdomain& part);

/// Fills fields' halo planes and their ghost columns at any cuts, from the neighbours or the boundaries. Collective.
template <class Real>
class Halos {
 public:
  Halos(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
        const FlowBackend<Real>& backend, const std::vector<Field<Real>>& fields, GhostsOf what);

  /// Adds to a tally the most that a rank needs for this many fields.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition, Index fields,
                           GhostsOf what);

  /// Fills the halo planes at the boundaries of z, and starts to send the slab's `Cells::edges`. Those must be final,
  /// with their ghost cells in x and y.
  void start();

  /// Makes later work wait for the halos from the neighbours.
  void finish();

 private:
  Index displacement() const { return what_ == GhostsOf::state ? backend_.slab().displacement : 0; }

  PhaseTimer& phases_;
  const FlowBackend<Real>& backend_;
  GhostsOf what_;
  std::map<Index, comm::StripedExchange> planes_;  ///< The exchange of the planes, for each `Slab::displacement`.
  std::optional<HaloColumns<Real>> columns_;
};

}  // namespace a2::flow
