#include "tests/parallel/flow/simulation.hpp"

#include "solver/flow/initial/initial_field.hpp"
#include "solver/flow/stepping/step_limits.hpp"
#include "solver/method/gather_box.hpp"
#include "solver/run/schedule.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

flow::FlowCase read(std::string_view text, const std::vector<std::string>& overrides) {
  io::CaseFile file("test.toml", text, overrides);
  flow::FlowCase flow =
      flow::read_flow_case(file, file.has("time.end") ? file.number("time.end", io::positive) : run::Schedule::forever);
  file.finish();
  return flow;
}

}  // namespace

Simulation::Simulation(comm::ParallelContext& context, std::string_view text, const std::vector<std::string>& overrides)
    : context_(context), flow_(read(text, overrides)), solver_(context, flow_) {
  flow::start_flow(context.ranks(), flow_, solver_);
}

Simulation::Simulation(comm::ParallelContext& context, std::string_view text, Simulation& earlier,
                       const std::vector<std::string>& overrides)
    : context_(context), flow_(read(text, overrides)), solver_(context, flow_) {
  for (std::size_t n = 0; const io::DistributedArray& array : arrays_) {
    io::for_each_piece(array.box, [&](Range piece, std::span<double> values) {
      earlier.arrays_[n].get(piece, values);
      array.put(piece, values);
    });
    ++n;
  }
  solver_.resume(earlier.solver_.clock());
}

void Simulation::take_steps(Index steps) {
  solver_.advance(steps);
  solver_.wait();
  if (solver_.clock().has_blown_up()) throw std::runtime_error("the flow blew up");
}

void Simulation::run_to(double time) {
  while (solver_.clock().time < time)
    take_steps(flow::steps_before_passing(time, solver_.clock(), solver_.limits(), 100));
}

std::vector<double> Simulation::array(const std::string& name) {
  const auto found = std::ranges::find(arrays_, name, &io::DistributedArray::name);
  if (found == arrays_.end()) return {};
  return method::gather_whole(context_.ranks(), *found);
}

std::vector<double> Simulation::transported(int field) { return array(flow_.name_of(field)); }

std::vector<double> Simulation::state() {
  std::vector<double> all{solver_.clock().time};
  for (const io::DistributedArray& each : arrays_)
    std::ranges::copy(method::gather_whole(context_.ranks(), each), std::back_inserter(all));
  return all;
}

std::vector<double> Simulation::velocity() {
  std::vector<double> all;
  for (int component = 0; component < 3; ++component)
    std::ranges::copy(transported(component), std::back_inserter(all));
  return all;
}

double Simulation::largest_divergence() {
  const flow::Grid& grid = flow_.grid;
  const std::array<Index, 3> cells{grid.x.cells(), grid.y.cells(), grid.z.cells()};
  std::vector<double> divergence(grid.cells());
  Index stride = 1;
  for (int axis = 0; axis < 3; stride *= cells[axis++]) {
    const std::vector<double> through = transported(axis);
    const std::vector<double> on_last_face = array(flow::face_name(axis, 1) + "_" + "uvw"[axis]);
    for (Index n = 0; n < grid.cells(); ++n) {
      const Index along = n / stride % cells[axis];
      const Index in_face = n / (stride * cells[axis]) * stride + n % stride;
      double beyond = on_last_face.empty() ? 0 : on_last_face[in_face];
      if (along + 1 < cells[axis] || grid.axis(axis).periodic())
        beyond = through[n + ((along + 1) % cells[axis] - along) * stride];
      divergence[n] += (beyond - through[n]) / grid.axis(axis).width(along);
    }
  }
  return largest_difference(divergence, std::vector<double>(divergence.size()));
}

}  // namespace a2::test
