#include "solver/flow/statistics/blocks/mean_velocity.hpp"

#include "kernels/flow/statistics/budget.hpp"

namespace a2::flow {
namespace {

/// A slab's planes, and any ghost plane of the whole grid that adjoins them.
Bins planes_with_ghosts(const Grid& grid, const Subdomain& part) {
  Bins bins = Bins::of_slab(grid, part, whole_planes);
  if (grid.reaches(part, 2, 0)) --bins.z.begin;
  if (grid.reaches(part, 2, 1)) ++bins.z.end;
  return bins;
}

Buffer<double> allocate_means(Allocator& allocator, const Grid& grid) {
  return {allocator, "the statistics", (grid.z.cells() + Index{2}) * width_of<Vector>};
}

}  // namespace

MeanVelocity::MeanVelocity(comm::ParallelContext& context, const Grid& grid, const FlowSolver& solver)
    : device_(context.device()),
      solver_(solver),
      shares_(device_, planes_with_ghosts(grid, solver.subdomain()), width_of<Vector>),
      means_(allocate_means(device_, grid)),
      reduction_(context, means_.span(), Combine::sum) {}

void MeanVelocity::count_memory(MemoryTally& tally, const Grid& grid, const Decomposition& decomposition,
                                const Subdomain& part) {
  CellSums::count_memory(tally, planes_with_ghosts(grid, part), width_of<Vector>);
  const Index count = allocate_means(tally, grid).size();
  // The reduction gathers from an island's ranks, and then from the islands.
  for (const Index sources : {decomposition.islands().front().size(), std::ssize(decomposition.islands())})
    const Buffer<double> gathered(tally, "a reduction", sources > 1 ? sources * count : 0, Placement::exchanged);
}

const Vector* MeanVelocity::measure() {
  shares_.clear();
  solver_.visit(
      [&]<class Real>(const FlowBackend<Real>& backend) { shares_.add_over_x(VelocityAt<Real>{backend.slab()}); });
  Vector* const of_slab = reinterpret_cast<Vector*>(means_.data()) + 1 + solver_.subdomain().z.begin;
  device_.zero(means_.data(), means_.bytes());
  device_.copy(of_slab + shares_.bins().z.begin, shares_.values().data(), shares_.values().bytes());
  reduction_.run();
  return of_slab;
}

}  // namespace a2::flow
