#include "solver/flow/flow_solver.hpp"

#include "kernels/device/for_each.hpp"
#include "solver/flow/step_limits.hpp"

namespace a2 {

FlowSolver::FlowSolver(Team& team, const FlowCase& flow)
    : team_(team),
      device_(team.device()),
      shape_{flow.grid.z.cells(), flow.grid.y.cells(), flow.grid.x.cells()},
      planes_(planes_of(team.rank(), team.size(), flow.grid.z.cells())),
      limits_(step_limits(flow)),
      backend_(make_flow_backend(device_, flow.grid, planes_, flow.physics)),
      slab_(backend_->slab()),
      controls_on_host_(device_, "the clock", 1, Placement::host),
      separators_(team, flow.grid, backend_->modes(), backend_->ends()),
      halos_(team, flow.grid, slab_),
      bulk_velocity_(team, {&slab_.controls->bulk_velocity, flow.physics.holds_bulk_velocity ? 1U : 0U}, Combine::sum),
      crossing_rate_(team, {&slab_.controls->clock.crossing_rate, 1}, Combine::maximum) {}

/// Low-storage RK3. Halos are valid on entry and on return.
void FlowSolver::take_step() {
  for (const RkStage& stage : wray_rk3) take_stage(stage);
  for_each(device_, 1, Tick{slab_.controls, limits_});
}

void FlowSolver::take_stage(RkStage stage) {
  const auto exchange = [&](const auto& communicate) {
    device_.phases().enter("exchange");
    communicate();
  };
  backend_->predict(stage, [&] { exchange([&] { bulk_velocity_.start(); }); });
  exchange([&] {
    separators_.solve();
    bulk_velocity_.finish();
  });
  backend_->correct(stage, [&] { exchange([&] { halos_.start(); }); });
  exchange([&] {
    if (stage.is_last) crossing_rate_.start();
    halos_.finish();
    if (stage.is_last) crossing_rate_.finish();
  });
}

void FlowSolver::start() {
  fill_halos();
  take_stage(projection_only);
  for_each(device_, 1, Tick{slab_.controls, limits_});

  // The projection's potential is not a pressure.
  const SharedArray pressure = share("p", slab_.pressure);
  for_each_piece(shape_, planes_, [&](Range piece, std::span<double> zeros) { pressure.put(piece, zeros); });
  prepare_steps();
}

void FlowSolver::resume(const Clock& clock) {
  *controls_on_host_.data() = {clock, next_step(clock, limits_), 0};
  device_.copy(slab_.controls, controls_on_host_.data(), sizeof(Controls));
  fill_halos();
  prepare_steps();
}

void FlowSolver::fill_halos() {
  halos_.start();
  halos_.finish();
}

void FlowSolver::prepare_steps() {
  queue_step_ = [this] { take_step(); };
  if (team_.exchanges_stay_on_device()) queue_step_ = device_.record(queue_step_);
  wait();
}

void FlowSolver::advance(Index steps, bool times_phases) {
  if (times_phases) {
    device_.phases().begin_sample();
    take_step();
    device_.phases().end_sample();
    --steps;
  }
  for (; steps > 0; --steps) queue_step_();
}

void FlowSolver::fetch_clock() { device_.copy(controls_on_host_.data(), slab_.controls, sizeof(Controls)); }

void FlowSolver::wait() {
  fetch_clock();
  device_.wait();
}

std::vector<Moments> FlowSolver::plane_means() {
  fetch_clock();
  std::vector<Moments> planes = team_.ranks().concatenate<Moments>(backend_->measure());
  for (Moments& plane : planes) {
    for (int m = 0; m < moment::count; ++m) {
      if (moment::combined_by(m) == Combine::sum) plane[m] /= static_cast<double>(row_size(shape_));
    }
  }
  return planes;
}

std::vector<SharedArray> FlowSolver::arrays() const {
  const auto& [values, strides] = slab_.velocity;
  return {share("u", {values.u, strides}), share("v", {values.v, strides}), share("w", {values.w, strides}),
          share("p", slab_.pressure)};
}

/// The velocity's `get` reaches the halo planes too.
SharedArray FlowSolver::share(const std::string& name, Field field) const {
  const std::size_t rows = slab_.ny;
  const std::size_t dense = slab_.nx * sizeof(double);
  const std::size_t pitch = field.strides.row * sizeof(double);
  const auto on_device = [this, field](Index k) { return field.plane(static_cast<int>(k - planes_.begin)); };
  const auto get = [=, this](Range planes, std::span<double> values) {
    for (Index n = 0; n < planes.size(); ++n) {
      device_.copy_rows({&values[n * row_size(shape_)], dense, on_device(planes.begin + n), pitch, dense, rows});
    }
    device_.wait();
  };
  const auto put = [=, this](Range planes, std::span<const double> values) {
    for (Index n = 0; n < planes.size(); ++n) {
      device_.copy_rows({on_device(planes.begin + n), pitch, &values[n * row_size(shape_)], dense, dense, rows});
    }
    device_.wait();
  };
  return {name, shape_, planes_, get, put};
}

}  // namespace a2
