#include "solver/flow/statistics/sampler.hpp"

#include "solver/flow/statistics/boundary_fluxes.hpp"
#include "solver/flow/statistics/budget.hpp"

namespace a2::flow {
namespace {

/// What the formulas read. For counting memory, the views are empty.
struct SampledSlab {
  Range planes;
  Slab<double> slab;
  const Terms<double>* terms;
  std::vector<Scalar<double>> scalars;
  CellSums* mean_velocity;
};

template <class Formula>
Measurement measurement(const SampleTable<ValuesOf<Formula>>& table, const Bins& bins, Formula formula, Detail detail) {
  return {table.name, bins, width_of<ValuesOf<Formula>>, detail, [formula](CellSums& sums) { sums.add(formula); }};
}

/// The budget is taken about each plane's mean velocity at the same step, so that is measured first.
Measurement budget_measurement(const FlowModel& flow, const Bins& planes, const SampledSlab& own) {
  const auto add = [&flow, slab = own.slab, terms = own.terms, mean_velocity = own.mean_velocity](CellSums& sums) {
    mean_velocity->clear();
    mean_velocity->add(VelocityAt{slab});
    const Vector* const means = reinterpret_cast<const Vector*>(mean_velocity->values().data()) + 1;
    sums.add(ResolvedBudgetAt{slab, means}, 1, place_of(&BudgetParts::resolved).begin);
    if (flow.les) sums.add(SubgridWorkAt{slab, means}, 1, place_of(&BudgetParts::subgrid).begin);
    if (has_forcing(flow)) sums.add(ForcesWorkAt{slab, *terms, means}, 1, place_of(&BudgetParts::forcing).begin);
  };
  return {budget_table.name, planes, width_of<BudgetParts>, Detail::full, add};
}

/// The list of a sample's tables, but for `moments_table`, which the solver measures.
std::vector<Measurement> measurements_of(const FlowModel& flow, const SampledSlab& own, bool has_budget) {
  const Slab<double>& slab = own.slab;
  const Bins planes = Bins::of_slab(flow.grid, own.planes.size(), whole_planes);
  const auto beside = [&](Side face) {
    const Index layer = face.side * (flow.grid.axis(face.axis).cells() - Index{1});
    return planes.layer(face.axis, face.axis == 2 ? layer - own.planes.begin : layer);
  };
  std::vector<Measurement> list;
  const auto add = [&](const auto&... arguments) { list.push_back(measurement(arguments...)); };

  for (const Side face : measured_sides(flow))
    add(face_flow_table(face), beside(face), FaceFlowAt{slab, face}, Detail::history);
  for (const Side wall : walls_of(flow))
    add(wall_shear_table(wall), beside(wall), WallShearAt{slab, wall}, Detail::full);
  add(gradients_table, planes, SquareGradientsAt{slab, {flow, own.planes}}, Detail::full);
  if (flow.les) {
    add(subgrid_table, planes, SubgridMomentsAt{slab}, Detail::history);
    add(subgrid_dissipation_table, planes, SubgridDissipationAt{slab}, Detail::full);
  }
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    const Field<double> field = own.scalars[n].now;
    add(scalar_table(scalar), planes, ScalarMomentsAt{slab, field}, Detail::history);
    add(scalar_gradients_table(scalar), planes, ScalarGradientsAt{slab, field}, Detail::full);
    if (flow.les) add(scalar_subgrid_table(scalar), planes, ScalarSubgridAt{slab, field}, Detail::full);
    const std::optional<int> axis = axis_of_nusselt(flow, scalar);
    if (!axis) continue;
    for (const Side face : {Side{*axis, 0}, Side{*axis, 1}})
      add(scalar_jump_table(scalar, face), beside(face), ScalarJumpAt{slab, face, field}, Detail::history);
  }
  if (has_budget) list.push_back(budget_measurement(flow, planes, own));
  return list;
}

Bins planes_with_halos(const Grid& grid, Index planes) {
  Bins bins = Bins::of_slab(grid, planes, whole_planes);
  bins.z = {-1, planes + 1};
  return bins;
}

Buffer<double> allocate_on_host(Allocator& allocator, const Measurement& of) {
  return {allocator, "the statistics", CellSums::size_for(of.bins, of.width), Placement::host};
}

}  // namespace

Sampler::Sampler(comm::ParallelContext& context, const FlowModel& flow, FlowSolver& solver, bool has_budget)
    : context_(context), solver_(solver) {
  Device& device = context.device();
  const Range planes = solver.planes();
  if (has_budget)
    mean_velocity_ = std::make_unique<CellSums>(device, planes_with_halos(flow.grid, planes.size()), width_of<Vector>);
  const SampledSlab own{planes, solver.slab(), &solver.terms(), solver.scalars(), mean_velocity_.get()};
  for (const Measurement& each : measurements_of(flow, own, has_budget))
    tables_.push_back({each, {device, each.bins, each.width}, allocate_on_host(device, each)});
}

void Sampler::count_memory(MemoryTally& tally, const FlowModel& flow, Range planes, bool has_budget) {
  if (has_budget) CellSums::count_memory(tally, planes_with_halos(flow.grid, planes.size()), width_of<Vector>);
  const SampledSlab own{planes, {}, nullptr, std::vector<Scalar<double>>(flow.scalars.size()), nullptr};
  for (const Measurement& each : measurements_of(flow, own, has_budget)) {
    CellSums::count_memory(tally, each.bins, each.width);
    allocate_on_host(tally, each);
  }
}

Sample Sampler::measure(Detail detail) {
  for (auto& [wanted, on_device, on_host] : tables_) {
    if (wanted.detail > detail || on_host.size() == 0) continue;
    on_device.clear();
    wanted.add(on_device);
    context_.device().copy(on_host.data(), on_device.values().data(), on_host.bytes());
  }
  Sample sample;
  std::vector<double>& moments = sample[moments_table.name];
  for (const PlaneMoments& plane : solver_.plane_means())
    std::ranges::copy(as_doubles(plane), std::back_inserter(moments));
  for (const auto& [wanted, on_device, on_host] : tables_) {
    if (wanted.detail <= detail) sample[wanted.table] = context_.ranks().all_gather_v<double>(on_host.span());
  }
  return sample;
}

}  // namespace a2::flow
