#include "solver/flow/stepping/flow_solver.hpp"

#include "kernels/device/subnormals.hpp"
#include "solver/flow/cost/cut_choice.hpp"
#include "solver/flow/stepping/step_limits.hpp"

namespace a2::flow {

FlowSolver::FlowSolver(comm::ParallelContext& context, const FlowCase& flow)
    : context_(context),
      device_(context.device()),
      decomposition_(decompose(flow, method::Layout(context.topology().islands()))),
      plane_cells_(flow.grid.plane_cells()),
      planes_(flow.grid.z.cells()),
      limits_(step_limits(flow)),
      stepper_(make_stepper(flow)),
      precursor_(with_stepper([](auto& stepper) { return stepper.precursor(); })),
      controls_(visit([](const auto& backend) { return backend.slab().controls; })),
      fields_(visit([&](const auto& backend) { return distributed_fields(device_, flow, subdomain(), backend); })),
      controls_on_host_(device_, "the clock", 1, Placement::host) {}

/// This also places any solids. Their geometry is large, and only its summary and the fluid fractions are kept.
auto FlowSolver::make_stepper(const FlowCase& flow) -> AnyStepper {
  std::optional<PlacedSolids> placed;
  if (!flow.solids.empty()) {
    placed.emplace(context_.ranks(), flow, subdomain());
    solids_ = placed->summary();
    fluid_.emplace(context_, placed->grid());
    limits_.boundary_cfl_rate = std::max(limits_.boundary_cfl_rate, solids_->cfl_rate());
  }
  return flow.with_real([&]<class Real>(Real) -> AnyStepper {
    return std::make_unique<Stepper<Real>>(context_, flow, decomposition_, limits_, placed ? &*placed : nullptr);
  });
}

void FlowSolver::count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition) {
  model.with_real([&]<class Real>(Real) { Stepper<Real>::count_memory(tally, model, decomposition); });
  if (!model.solids.empty()) FluidFractions::count_memory(tally, model.grid, decomposition.subdomain_of(0));
}

std::string FlowSolver::pressure_solver() const {
  return with_stepper([](const auto& stepper) { return stepper.pressure_solver(); });
}

void FlowSolver::start(bool outflows_are_given) {
  if (precursor_ != nullptr) precursor_->load_present(0);
  const FlushSubnormals flushed(device_);
  with_stepper([&](auto& stepper) {
    stepper.fill_ghosts();
    if (!outflows_are_given) stepper.backend().boundaries().convect_out(bare_projection);
    stepper.project();

    // The projection's potential is not a pressure, so the run starts with none.
    const io::DistributedArray& pressure = fields_.pressure;
    io::for_each_piece(pressure.box, [&](Range piece, std::span<double> zeros) { pressure.put(piece, zeros); });
    stepper.fill_ghosts();
  });
  record_step();
}

void FlowSolver::resume(const Clock& clock) {
  if (precursor_ != nullptr) precursor_->load_present(clock.time);
  const FlushSubnormals flushed(device_);  // What this derives must have the bits that a step left.
  *controls_on_host_.data() = {.clock = clock, .next = next_step(clock, limits_), .bulk_velocity = 0, .outflow = 0};
  device_.copy(controls_, controls_on_host_.data(), sizeof(Controls));
  with_stepper([](auto& stepper) { stepper.fill_ghosts(); });
  record_step();
}

void FlowSolver::take_step() {
  const FlushSubnormals flushed(device_);
  with_stepper([](auto& stepper) { stepper.take_step(); });
}

void FlowSolver::record_step() {
  queue_step_ = [this] { take_step(); };
  if (context_.exchanges_stay_on_device()) queue_step_ = device_.record(queue_step_);
  wait();
}

void FlowSolver::advance(Index steps) {
  for (; steps > 0; --steps) {
    load_frames_for_step();
    queue_step_();
  }
}

void FlowSolver::load_frames_for_step() {
  if (precursor_ == nullptr || precursor_->admits_step()) return;
  wait();
  precursor_->load_ahead(clock());
}

void FlowSolver::take_timed_step() {
  load_frames_for_step();
  device_.phases().begin_sample();
  take_step();
  device_.phases().end_sample();
}

void FlowSolver::fetch_clock() { device_.copy(controls_on_host_.data(), controls_, sizeof(Controls)); }

void FlowSolver::wait() {
  fetch_clock();
  device_.wait();
}

std::vector<PlaneMoments> FlowSolver::plane_means() {
  fetch_clock();
  const std::vector<PlaneMoments> of_ranks = context_.ranks().all_gather_v<PlaneMoments>(
      with_stepper([](auto& stepper) { return stepper.backend().sum_moments(); }));
  std::vector<PlaneMoments> planes(planes_);
  for (Index n = 0; n < std::ssize(of_ranks); ++n) planes[n % planes_].accumulate(of_ranks[n]);  // Block after block.
  for (PlaneMoments& plane : planes) plane.for_each_sum([&](double& sum) { sum /= static_cast<double>(plane_cells_); });
  return planes;
}

}  // namespace a2::flow
