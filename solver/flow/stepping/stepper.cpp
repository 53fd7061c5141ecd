#include "solver/flow/stepping/stepper.hpp"

#include "kernels/device/reduce.hpp"
#include "solver/flow/pressure/axis_modes.hpp"

namespace a2::flow {

/// One step of low-storage RK3. It only queues work: dt is on the device, and the host never waits for it.
template <class Real>
void Stepper<Real>::take_step() {
  for (const RkStage& stage : wray_rk3) take_stage(stage);
  advance_clock();
}

/// One stage, by the fractional-step method. Ghost cells and halos are valid on entry and on return.
template <class Real>
void Stepper<Real>::take_stage(RkStage stage) {
  // q* = q + dt (gamma F + zeta F_previous) for the velocity and each scalar. F holds advection, diffusion and the
  // forces listed in kernels/flow/terms/terms.hpp, which is where a new one goes.
  if (unsteady_) unsteady_->advance_boundaries(stage);  // To the stage's end, where the projection needs them.
  if (has_outflows_) convect_outflows(stage);
  if (solids_) solids_->prepare(stage);
  backend_->predict(stage);  // In and beside solids, it also imposes what u must be after the projection.
  if (unsteady_) unsteady_->advance_forces(stage);
  if (unsteady_ && slab_.implicit_z) unsteady_->centre_ghosts_in_time();
  if (implicit_diffusion_) implicit_diffusion_->solve(stage);  // Crank-Nicolson along z, across the slabs.
  if (column_diffusion_) column_diffusion_->solve(stage);      // The same beside solids.
  if (outflow_split_) outflow_split_->balance(stage);          // Shares the flow between several outflows.

  // lap p = div u* / stage_dt. At a constant flow rate, the slabs sum the mean of u* meanwhile.
  backend_->find_divergence(stage);
  if (sum_bulk_velocity_) sum_bulk_velocity_->start();
  poisson_.solve(stage);
  if (sum_bulk_velocity_) sum_bulk_velocity_->finish();

  // u = u* - stage_dt grad p, plus the uniform velocity that restores that flow rate. Halos travel meanwhile.
  backend_->correct_edges(stage);
  halos_.start();
  backend_->correct_interior(stage);
  halos_.finish();

  // The next stage needs the force that held the flow rate, and the new velocity's subgrid model and forcing.
  if (slab_.solves_for_increment(stage)) keep_driving_force(stage);
  if (solids_ && stage.is_last) solids_->share_pressure();
  if (subgrid_) subgrid_->update_eddy_viscosity();
  if (forcing_) forcing_->update();
}

/// Counts the step, and chooses the next dt from the new fields. The last correction has found the slab's CFL rate.
template <class Real>
void Stepper<Real>::advance_clock() {
  if (subgrid_) subgrid_->find_eddy_diffusion_rate();
  if (is_buoyant_) find_buoyancy_frequency();
  if (leak_) leak_->measure();
  max_rates_.run();
  for_each(device_, 1,
           Tick{slab_.controls, limits_, slab_.physics.holds_bulk_velocity && !slab_.implicit_z,
                slab_.physics.bulk_velocity});
}

/// dq/dt + U dq/dn = 0 on the outflows. A lone one is then made to carry the whole inflow. Several are balanced later,
/// once the prediction gives their pressures.
template <class Real>
void Stepper<Real>::convect_outflows(RkStage stage) {
  const Boundaries<Real>& boundaries = backend_->boundaries();
  if (!stage.is_bare_projection()) boundaries.convect_out(stage);
  if (!sum_outflow_) return;
  boundaries.sum_outflow();
  sum_outflow_->run();
  boundaries.balance();
}

template <class Real>
void Stepper<Real>::keep_driving_force(RkStage stage) {
  if (!slab_.physics.holds_bulk_velocity) return;
  device_.phases().enter("implicit diffusion");
  for_each(device_, 1, KeepDrivingForce{slab_.controls, stage, slab_.physics.bulk_velocity});
}

template <class Real>
void Stepper<Real>::find_buoyancy_frequency() {
  device_.phases().enter("scalars");
  reduce(device_, Index{slab_.nx} * slab_.ny, BuoyancyFrequencySquared<Real>{slab_},
         &slab_.controls->clock.rates.buoyancy_frequency_squared);
}

template <class Real>
void Stepper<Real>::project() {
  if (solids_) solids_->project_around([this] { take_stage(bare_projection); });
  take_stage(bare_projection);
  // A dense transform errs in proportion to the pressure, which for a rough start is far larger than in any step.
  if (slab_.spacing.kind == Spacing::stretched) take_stage(bare_projection);
  advance_clock();  // No step was taken, so this only chooses the first dt.
}

template <class Real>
void Stepper<Real>::fill_ghosts() {
  if (unsteady_) unsteady_->move_to_present();
  if (solids_) solids_->move_to_present();
  backend_->boundaries().fill_sides(GhostsOf::state, {0, slab_.nz});
  halos_.start();
  halos_.finish();
  if (subgrid_) subgrid_->update_eddy_viscosity();
  if (forcing_) forcing_->update();
}

namespace {

/// Makes this rank's back end. If any rank refuses the case, all do.
template <class Real>
std::unique_ptr<FlowBackend<Real>> make_backend_together(comm::ParallelContext& context, const FlowModel& model,
                                                         const Decomposition& decomposition,
                                                         const PlacedSolids* solids) {
  const Subdomain part = decomposition.subdomain_of(context.rank());
  const PlaneAxes axes = shared_plane_axes(context.ranks(), model.grid, decomposition);
  std::unique_ptr<FlowBackend<Real>> backend;
  context.ranks().check_together([&] {
    backend = FlowBackend<Real>::make(context.device(), model, part, axes);
    if (solids != nullptr) backend->immerse(solids->grid(), solids->summary().porosity());
  });
  return backend;
}

template <class Real>
std::vector<Field<Real>> fields_with_halos(const FlowBackend<Real>& backend) {
  std::vector<Field<Real>> fields;
  for (const Transported<Real>& field : backend.transported()) fields.push_back(field.now);
  if (backend.slab().implicit_z) fields.push_back(backend.slab().pressure);
  return fields;
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
                       const StepLimits& limits, const PlacedSolids* solids)
    : device_(context.device()),
      limits_(limits),
      has_outflows_(model.outflows() > 0),
      is_buoyant_(model.is_buoyant()),
      backend_(make_backend_together<Real>(context, model, decomposition, solids)),
      slab_(backend_->slab()),
      poisson_(context, model.grid, decomposition, *backend_),
      halos_(context, model.grid, decomposition, *backend_, fields_with_halos(*backend_), GhostsOf::state),
      max_rates_(context, &slab_.controls->clock.rates, Combine::maximum) {
  if (model.physics.holds_bulk_velocity)
    sum_bulk_velocity_.emplace(context, &slab_.controls->bulk_velocity, Combine::sum);
  if (model.outflows() == 1) sum_outflow_.emplace(context, &slab_.controls->outflow, Combine::sum);
  if (model.outflows() > 1)
    outflow_split_.emplace(context, model, decomposition.subdomain_of(context.rank()), *backend_);
  if (solids != nullptr) solids_.emplace(context, model, decomposition, *backend_);
  if (axis_of_stream(model)) leak_.emplace(context, solids->grid(), slab_);
  if (model.implicit_z && !solids_) implicit_diffusion_.emplace(context, model, decomposition, *backend_);
  if (model.implicit_z && solids_) column_diffusion_.emplace(context, solids->grid(), decomposition, *backend_);
  if (model.les) subgrid_.emplace(context, model, decomposition, *backend_);
  if (IsotropicForcing<Real>::needs(model))
    forcing_.emplace(context, model, decomposition.subdomain_of(context.rank()), *backend_);
  if (is_unsteady(model))
    unsteady_.emplace(context, model, decomposition.subdomain_of(context.rank()), *backend_, limits);
}

template <class Real>
void Stepper<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition) {
  FlowBackend<Real>::count_memory(tally, model, decomposition.subdomain_of(0));
  PoissonSolver<Real>::count_memory(tally, model.grid, decomposition);
  Halos<Real>::count_memory(tally, model, decomposition, model.transported_fields() + (model.implicit_z ? 1 : 0),
                            GhostsOf::state);
  if (model.outflows() > 1) OutflowSplit<Real>::count_memory(tally, model.grid);
  if (model.implicit_z) {
    (model.solids.empty() ? ImplicitDiffusion<Real>::count_memory : ColumnDiffusion<Real>::count_memory)(tally, model,
                                                                                                         decomposition);
  }
  if (!model.solids.empty() && !model.implicit_z)
    Halos<Real>::count_memory(tally, model, decomposition, 1, GhostsOf::pressure);
  if (axis_of_stream(model)) LeakMeter<Real>::count_memory(tally, model, decomposition.subdomain_of(0));
  if (model.les) Subgrid<Real>::count_memory(tally, model, decomposition);
  if (IsotropicForcing<Real>::needs(model)) BandForcing<Real>::count_memory(tally, model, decomposition);
  if (model.precursor) PrecursorInflow::count_memory(tally, model, decomposition.subdomain_of(0));

  // Between ranks, all the reductions and barriers share one small exchanged block.
  const Buffer<StabilityRates> reductions(tally, "a reduction", decomposition.ranks() > 1 ? 1 : 0,
                                          Placement::exchanged);
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace a2::flow
