#include "solver/flow/statistics/sampler.hpp"

#include "solver/flow/statistics/boundary_fluxes.hpp"
#include "solver/flow/statistics/budget.hpp"
#include "solver/flow/statistics/streamwise/streamwise.hpp"
#include "solver/flow/statistics/transfer/heat_transfer.hpp"

namespace a2::flow {
namespace {

/// What the formulas read. For counting memory, the views are empty.
template <class Real>
struct SampledSlab {
  Subdomain part;
  Slab<Real> slab;
  const Terms<Real>* terms;
  std::vector<Scalar<Real>> scalars;
  MeanVelocity* mean_velocity;
  FluidField fluid;
};

/// The budget is taken about each plane's mean velocity at the same step, so that is measured first.
template <class Real>
Measurement budget_measurement(const FlowModel& flow, const Bins& planes, const SampledSlab<Real>& own) {
  const auto add = [&flow, slab = own.slab, terms = own.terms, mean_velocity = own.mean_velocity](CellSums& sums) {
    const Vector* const means = mean_velocity->measure();
    sums.add_over_x(ResolvedBudgetAt<Real>{slab, means}, 1, place_of(&BudgetParts::resolved).begin);
    if (flow.les) sums.add_over_x(SubgridWorkAt<Real>{slab, means}, 1, place_of(&BudgetParts::subgrid).begin);
    if (has_forcing(flow))
      sums.add_over_x(ForcesWorkAt<Real>{slab, *terms, means}, 1, place_of(&BudgetParts::forcing).begin);
  };
  return {budget_table.name, flow.grid.z.cells(), planes, width_of<BudgetParts>, Detail::full, add};
}

/// The jumps of u and of each scalar on the walls along a stream, as means over y. The blocks' rows follow each other.
template <class Real>
void add_jumps_along_x(const FlowModel& flow, const SampledSlab<Real>& own, std::vector<Measurement>& list) {
  const Grid& grid = flow.grid;
  for (const Side wall : walls_along_stream(flow)) {
    const Bins bins =
        Bins::of_layer(grid, own.part, {.x = false, .y = true}, 2, wall.side * (grid.z.cells() - Index{1}));
    for (int field = 0; field < flow.transported_fields(); field = std::max(field + 1, first_scalar)) {
      const ScalarJumpAt<Real> jump{own.slab, wall,
                                    field == 0 ? own.slab.velocity[0] : own.scalars[field - first_scalar].now};
      list.push_back({jump_along_x_table(flow, field, wall).name, grid.x.cells(), bins, 1, Detail::full,
                      [jump](CellSums& sums) { sums.add(jump); }});
    }
  }
}

/// The list of a sample's tables, but for `moments_table`, which the solver measures.
template <class Real>
std::vector<Measurement> measurements_of(const FlowModel& flow, const SampledSlab<Real>& own, bool has_budget) {
  const Grid& grid = flow.grid;
  const Slab<Real>& slab = own.slab;
  const Bins planes = Bins::of_slab(grid, own.part, whole_planes);
  std::vector<Measurement> list;
  const auto add = [&]<class Formula>(const SampleTable<ValuesOf<Formula>>& table, Formula formula, Detail detail) {
    list.push_back({table.name, grid.z.cells(), planes, width_of<ValuesOf<Formula>>, detail,
                    [formula](CellSums& sums) { sums.add_over_x(formula); }});
  };
  const auto add_in_fluid = [&]<class Formula>(const auto& table, const Formula& formula, Detail detail) {
    flow.solids.empty() ? add(table, formula, detail) : add(table, InFluid<Formula>{formula, own.fluid}, detail);
  };
  const auto move_last_to = [&](Side face) {
    const auto [axis, side] = face;
    list.back().bins = Bins::of_layer(grid, own.part, whole_planes, axis, side * (grid.axis(axis).cells() - Index{1}));
    if (axis == 2) list.back().rows = 1;
  };
  const auto add_on_face = [&](const auto& table, const auto& formula, Detail detail) {
    add(table, formula, detail);
    move_last_to(formula.face);
  };
  const auto add_on_wetted_face = [&](const auto& table, const auto& formula, Detail detail) {
    add_in_fluid(table, formula, detail);
    move_last_to(formula.face);
  };
  if (!flow.solids.empty()) add(fluid_moments_table, FluidMomentsAt<Real>{slab, own.fluid}, Detail::history);

  for (const Side face : measured_sides(flow))
    add_on_face(face_flow_table(face), FaceFlowAt<Real>{slab, face}, Detail::history);
  for (const Side wall : walls_of(flow))
    add_on_wetted_face(wall_shear_table(wall), WallShearAt<Real>{slab, wall}, Detail::full);
  if (slab.spacing.kind == Spacing::even && !flow.models_walls()) {
    add(gradients_table, SquareGradientsAt<Real, Spacing::even>{slab, {flow, own.part}}, Detail::history);
  } else {
    add(gradients_table, SquareGradientsAt<Real, Spacing::stretched>{slab, {flow, own.part}}, Detail::history);
  }
  if (IsotropicForcing<Real>::needs(flow)) {
    const auto tables = own.terms ? own.terms->template inputs_of<IsotropicForcing<Real>>() : ForcingTables<Real>{};
    add(injected_power_table, InjectedPowerAt<Real>{slab, tables}, Detail::history);
  }
  if (flow.les) {
    add_in_fluid(subgrid_table, SubgridMomentsAt<Real>{slab}, Detail::history);
    add(subgrid_dissipation_table, SubgridDissipationAt<Real>{slab}, Detail::history);
  }
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    const Field<Real> field = own.scalars[n].now;
    add_in_fluid(scalar_table(scalar), ScalarMomentsAt<Real>{slab, field}, Detail::history);
    add(scalar_gradients_table(scalar), ScalarGradientsAt<Real>{slab, field}, Detail::full);
    if (flow.les) add(scalar_subgrid_table(scalar), ScalarSubgridAt<Real>{slab, field}, Detail::full);
    const Heating heating = heating_of(flow, scalar);
    const Detail of_nusselt = heating == Heating::none ? Detail::full : Detail::history;
    if (heating == Heating::of_bulk || !is_zero(scalar.mean_gradient))
      add(scalar_carried_table(scalar), ScalarCarriedAt<Real>{slab, field}, of_nusselt);
    if (heating != Heating::none || has_friction_temperature(flow, scalar)) {
      for (const Side face : heated_faces(flow, scalar))
        add_on_face(scalar_on_face_table(scalar, face), ScalarOnFaceAt<Real>{slab, face, field}, of_nusselt);
    }
    const std::optional<int> axis = axis_of_nusselt(flow, scalar);
    if (!axis) continue;
    for (const Side face : {Side{*axis, 0}, Side{*axis, 1}})
      add_on_wetted_face(scalar_jump_table(scalar, face), ScalarJumpAt<Real>{slab, face, field}, Detail::history);
  }
  add_jumps_along_x(flow, own, list);
  if (has_budget) list.push_back(budget_measurement(flow, planes, own));
  return list;
}

Buffer<double> allocate_on_host(Allocator& allocator, const Measurement& of) {
  return {allocator, "the statistics", CellSums::size_for(of.bins, of.width), Placement::host};
}

}  // namespace

Sampler::Sampler(comm::ParallelContext& context, const FlowModel& flow, FlowSolver& solver, bool has_budget)
    : context_(context), solver_(solver) {
  Device& device = context.device();
  if (!flow.solids.empty()) solids_.emplace(context, flow, solver);
  if (has_budget) mean_velocity_ = std::make_unique<MeanVelocity>(context, flow.grid, solver);
  const std::vector<Measurement> list = solver.visit([&]<class Real>(const FlowBackend<Real>& backend) {
    const SampledSlab<Real> own{solver.subdomain(),   backend.slab(),
                                &backend.terms(),     backend.scalars(),
                                mean_velocity_.get(), flow.solids.empty() ? FluidField{} : solver.fluid().field()};
    return measurements_of(flow, own, has_budget);
  });
  for (const Measurement& each : list)
    tables_.push_back({each, {device, each.bins, each.width}, allocate_on_host(device, each)});
}

void Sampler::count_memory(MemoryTally& tally, const FlowModel& flow, const Decomposition& decomposition,
                           const Subdomain& part, bool has_budget) {
  if (has_budget) MeanVelocity::count_memory(tally, flow.grid, decomposition, part);
  const SampledSlab<double> own{part, {}, nullptr, std::vector<Scalar<double>>(flow.scalars.size()), nullptr, {}};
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
  if (solids_) {
    solver_.wait();
  } else {
    for (const PlaneMoments& plane : solver_.plane_means())
      std::ranges::copy(as_doubles(plane), std::back_inserter(sample[moments_table.name]));
  }
  sample[driving_force_table.name] = {solver_.clock().driving_force};
  for (const auto& [wanted, on_device, on_host] : tables_) {
    if (wanted.detail > detail) continue;
    // Each block that touches the table's cells has a share in every row, and the blocks come one after another.
    const std::vector<double> shares = context_.ranks().all_gather_v<double>(on_host.span());
    std::vector<double>& table = sample[wanted.table];
    table.resize(wanted.rows * wanted.width);
    for (std::size_t n = 0; n < shares.size(); ++n) table[n % table.size()] += shares[n];
  }
  if (solids_) solids_->complete(sample);
  return sample;
}

}  // namespace a2::flow
