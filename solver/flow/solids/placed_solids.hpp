// Places a case's solids on its grid, for a run or for a look before one.
#pragma once

#include "solver/comm/communicator.hpp"
#include "solver/flow/solids/solids_summary.hpp"

namespace a2::flow {

/// A rank's share of the geometry, with the summary of all of it.
class PlacedSolids {
 public:
  /// Collective. Throws `InputError` if the solids cannot be solved on this grid.
  PlacedSolids(const comm::Communicator& ranks, const FlowCase& flow, const Subdomain& part);

  const ImmersedGrid& grid() const { return *grid_; }
  const SolidsSummary& summary() const { return *summary_; }

 private:
  std::optional<ImmersedGrid> grid_;
  std::optional<SolidsSummary> summary_;
};

/// Describes the grid and the solids in one process, which takes a few planes at a time.
io::GeometryFile describe_geometry(const FlowCase& flow);

}  // namespace a2::flow
