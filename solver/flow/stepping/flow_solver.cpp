#include "solver/flow/stepping/flow_solver.hpp"

#include "kernels/device/reduce.hpp"
#include "solver/flow/stepping/slabs.hpp"
#include "solver/flow/stepping/step_limits.hpp"

namespace a2::flow {

/// One step of low-storage RK3. It only queues work: dt is on the device, and the host never waits for it.
void FlowSolver::take_step() {
  for (const RkStage& stage : wray_rk3) take_stage(stage);
  advance_clock();
}

/// One stage, by the fractional-step method. Ghost cells and halos are valid on entry and on return.
void FlowSolver::take_stage(RkStage stage) {
  // q* = q + dt (gamma F + zeta F_previous) for the velocity and each scalar. F holds advection, diffusion and the
  // forces listed in kernels/flow/terms/terms.hpp, which is where a new one goes.
  if (has_outflows_) convect_outflows(stage);
  backend_->predict_momentum(stage);
  backend_->predict_scalars(stage);
  if (implicit_diffusion_) implicit_diffusion_->solve(stage);  // Crank-Nicolson along z, across the slabs.
  if (outflow_split_) outflow_split_->balance(stage);          // Shares the flow between several outflows.

  // lap p = div u* / stage_dt. At a constant flow rate, the slabs sum the mean of u* meanwhile.
  backend_->find_divergence(stage);
  if (sum_bulk_velocity_) sum_bulk_velocity_->start();
  poisson_.solve();
  if (sum_bulk_velocity_) sum_bulk_velocity_->finish();

  // u = u* - stage_dt grad p, plus the uniform velocity that restores that flow rate. Halos travel meanwhile.
  backend_->correct_edge_planes(stage);
  halos_.start();
  backend_->correct_interior(stage);
  halos_.finish();

  // The next stage needs the force that held the flow rate, and the new velocity's eddy viscosity and wall stress.
  if (implicit_diffusion_) implicit_diffusion_->keep_driving_force(stage);
  if (subgrid_) subgrid_->update_eddy_viscosity();
}

/// Counts the step, and chooses the next dt from the new fields. The last correction has found the slab's CFL rate.
void FlowSolver::advance_clock() {
  if (subgrid_) subgrid_->find_eddy_diffusion_rate();
  if (is_buoyant_) find_buoyancy_frequency();
  max_rates_.run();
  for_each(device_, 1, Tick{slab_.controls, limits_});
}

/// dq/dt + U dq/dn = 0 on the outflows. A lone one is then made to carry the whole inflow. Several are balanced later,
/// once the prediction gives their pressures.
void FlowSolver::convect_outflows(RkStage stage) {
  const Boundaries& boundaries = backend_->boundaries();
  boundaries.convect_out(stage);
  if (!sum_outflow_) return;
  boundaries.sum_outflow();
  sum_outflow_->run();
  boundaries.balance();
}

void FlowSolver::find_buoyancy_frequency() {
  device_.phases().enter("scalars");
  reduce(device_, Index{slab_.nx} * slab_.ny, BuoyancyFrequencySquared{slab_},
         &slab_.controls->clock.rates.buoyancy_frequency_squared);
}

namespace {

/// Makes this rank's back end. If any rank refuses the case, all do.
std::unique_ptr<FlowBackend> make_backend_together(comm::ParallelContext& context, const FlowModel& model,
                                                   Range planes) {
  std::unique_ptr<FlowBackend> backend;
  context.ranks().check_together([&] { backend = make_flow_backend(context.device(), model, planes); });
  return backend;
}

std::vector<Field> fields_with_halos(const FlowBackend& backend) {
  std::vector<Field> fields;
  for (const Transported& field : backend.transported()) fields.push_back(field.now);
  if (backend.slab().implicit_z) fields.push_back(backend.slab().pressure);
  return fields;
}

}  // namespace

FlowSolver::FlowSolver(comm::ParallelContext& context, const FlowCase& flow)
    : context_(context),
      device_(context.device()),
      planes_(planes_of(context.rank(), context.size(), flow.grid.z.cells())),
      limits_(step_limits(flow)),
      has_outflows_(flow.outflows() > 0),
      is_buoyant_(flow.is_buoyant()),
      backend_(make_backend_together(context, flow, planes_)),
      slab_(backend_->slab()),
      fields_(distributed_fields(device_, flow, planes_, *backend_)),
      controls_on_host_(device_, "the clock", 1, Placement::host),
      poisson_(context, flow.grid, backend_->poisson()),
      halos_(context, flow.grid, *backend_, fields_with_halos(*backend_), Boundaries::Of::state),
      max_rates_(context, &slab_.controls->clock.rates, Combine::maximum) {
  if (flow.physics.holds_bulk_velocity)
    sum_bulk_velocity_.emplace(context, &slab_.controls->bulk_velocity, Combine::sum);
  if (flow.outflows() == 1) sum_outflow_.emplace(context, &slab_.controls->outflow, Combine::sum);
  if (flow.outflows() > 1) outflow_split_.emplace(context, flow, planes_, *backend_);
  if (flow.implicit_z) implicit_diffusion_.emplace(context, flow, planes_, *backend_);
  if (flow.les) subgrid_.emplace(context, flow, planes_, *backend_);
}

void FlowSolver::count_memory(MemoryTally& tally, const FlowModel& model, const method::Layout& layout, Index planes) {
  count_backend_memory(tally, model, planes);
  PoissonSolver::count_memory(tally, model.grid, layout);
  if (model.outflows() > 1) OutflowSplit::count_memory(tally, model.grid);
  if (model.implicit_z) ImplicitDiffusion::count_memory(tally, model, layout, planes);
  if (model.les) Subgrid::count_memory(tally, planes);

  // Between ranks, all the reductions and barriers share one small exchanged block.
  const Buffer<StabilityRates> reductions(tally, "a reduction", layout.ranks > 1 ? 1 : 0, Placement::exchanged);
}

void FlowSolver::start() {
  fill_ghosts();
  take_stage(bare_projection);
  advance_clock();  // No step was taken, so this only chooses the first dt.

  // The projection's potential is not a pressure, so the run starts with none.
  const io::DistributedArray& pressure = fields_.pressure;
  io::for_each_piece(pressure.box, [&](Range piece, std::span<double> zeros) { pressure.put(piece, zeros); });
  fill_ghosts();
  record_step();
}

void FlowSolver::resume(const Clock& clock) {
  *controls_on_host_.data() = {.clock = clock, .next = next_step(clock, limits_), .bulk_velocity = 0, .outflow = 0};
  device_.copy(slab_.controls, controls_on_host_.data(), sizeof(Controls));
  fill_ghosts();
  record_step();
}

/// Derives all that a stage needs on entry from the fields' own cells.
void FlowSolver::fill_ghosts() {
  backend_->boundaries().fill_sides(Boundaries::Of::state, {0, slab_.nz});
  halos_.start();
  halos_.finish();
  if (subgrid_) subgrid_->update_eddy_viscosity();
}

void FlowSolver::record_step() {
  queue_step_ = [this] { take_step(); };
  if (context_.exchanges_stay_on_device()) queue_step_ = device_.record(queue_step_);
  wait();
}

void FlowSolver::advance(Index steps) {
  for (; steps > 0; --steps) queue_step_();
}

void FlowSolver::take_timed_step() {
  device_.phases().begin_sample();
  take_step();
  device_.phases().end_sample();
}

void FlowSolver::fetch_clock() { device_.copy(controls_on_host_.data(), slab_.controls, sizeof(Controls)); }

void FlowSolver::wait() {
  fetch_clock();
  device_.wait();
}

std::vector<PlaneMoments> FlowSolver::plane_means() {
  fetch_clock();
  std::vector<PlaneMoments> planes = context_.ranks().all_gather_v<PlaneMoments>(backend_->sum_moments());
  const double cells = static_cast<double>(slab_.nx) * slab_.ny;
  for (PlaneMoments& plane : planes) plane.for_each_sum([cells](double& sum) { sum /= cells; });
  return planes;
}

}  // namespace a2::flow
