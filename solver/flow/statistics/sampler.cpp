#include "solver/flow/statistics/sampler.hpp"

#include "solver/flow/statistics/sides.hpp"

namespace a2 {

template <class Formula>
void Sampler::include(const std::string& name, const Bins& bins, const Formula& formula) {
  parts_.push_back({name, {team_.device(), bins, width_of<Formula>}, [formula](CellSums& sums) { sums.add(formula); }});
}

Sampler::Sampler(Team& team, const FlowModel& flow, FlowSolver& solver, bool has_budget)
    : team_(team), solver_(solver) {
  const Slab& slab = solver.slab();
  const Bins planes = Bins::of_slab(slab, whole_planes);
  const auto along = [&](Side face) {
    const Index layer = face.side * (flow.grid.axis(face.axis).cells() - Index{1});
    return planes.layer(face.axis, face.axis == 2 ? layer - solver.planes().begin : layer);
  };
  for (const Side face : measured_sides(flow)) include(sampled::side(face), along(face), FlowAtSide{slab, face});
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const std::string name = sampled::scalar(flow.scalars[n]);
    const Field scalar = solver.scalars()[n].now;
    include(name, planes, ScalarMomentsAt{slab, scalar});
    const std::optional<int> axis = axis_of_nusselt(flow, flow.scalars[n]);
    if (!axis) continue;
    for (const Side face : {Side{*axis, 0}, Side{*axis, 1}})
      include(name + sampled::side(face), along(face), ScalarRiseAtSide{slab, face, scalar});
  }
  if (flow.les) include(sampled::subgrid, planes, SubgridAt{slab});
  if (has_budget) budget_.emplace(team, flow, slab);
}

double Sampler::bytes(const FlowModel& flow, bool has_budget, Index planes_in_slab) {
  const Bins planes{{0, flow.grid.x.cells()}, {0, flow.grid.y.cells()}, {0, planes_in_slab}, whole_planes};
  double total = flow.les ? CellSums::bytes(planes, width_of<SubgridAt>) : 0;
  for (const Side face : measured_sides(flow))
    total += CellSums::bytes(planes.layer(face.axis, 0), width_of<FlowAtSide>);
  for (const ScalarModel& scalar : flow.scalars) {
    total += CellSums::bytes(planes, width_of<ScalarMomentsAt>);
    if (const std::optional<int> axis = axis_of_nusselt(flow, scalar))
      total += 2 * CellSums::bytes(planes.layer(*axis, 0), width_of<ScalarRiseAtSide>);
  }
  return total + (has_budget ? BudgetSampler::bytes(planes) : 0);
}

Sample Sampler::measure(bool with_budget) {
  for (Part& part : parts_) part.means.queue(part.add);
  if (with_budget) budget_->queue();
  Sample sample{{sampled::flow, table_of(solver_.plane_means())}};
  for (const Part& part : parts_) sample[part.name] = part.means.gather(team_.ranks());
  if (with_budget) sample[sampled::budget] = budget_->gather(team_.ranks());
  return sample;
}

}  // namespace a2
