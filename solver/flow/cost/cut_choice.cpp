#include "solver/flow/cost/cut_choice.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "solver/flow/cost/flow_workload.hpp"
#include "solver/method/step_time.hpp"

namespace a2::flow {
namespace {

/// The most cells along y and z under the x cut, for which every rank holds dense matrices of the modes. Finding those
/// of z takes a time that grows as its cube.
constexpr int most_dense_y_modes = 8192;
constexpr int most_dense_z_modes = 4096;

method::Layout usable_under(Cut cut, const Grid& grid, const method::Layout& available) {
  const int slabs = most_slabs(grid.z.cells());
  return cut == Cut::x ? available.with_at_most_on_a_node(slabs) : available.with_at_most(slabs);
}

std::optional<std::string> obstacle_to_cutting_x(const Grid& grid, const method::Layout& available) {
  if (grid.y.cells() > most_dense_y_modes || grid.z.cells() > most_dense_z_modes) {
    return fmt::format("its dense transforms allow at most {} cells in y and {} in z", most_dense_y_modes,
                       most_dense_z_modes);
  }
  if (grid.x.cells() < Index{thinnest_block} * available.nodes()) {
    return fmt::format("{} cells in x are too few for {} islands, each of which needs {} columns", grid.x.cells(),
                       available.nodes(), thinnest_block);
  }
  return std::nullopt;
}

double seconds_of_step_under(Cut cut, const FlowCase& flow, const method::Layout& available) {
  const method::Layout layout = usable_under(cut, flow.grid, available);
  return method::nominal_seconds_of_step(flow_workload(flow, {flow.grid, layout.islands(), cut}), layout);
}

Cut choose_cut(const FlowCase& flow, const method::Layout& available) {
  if (available.nodes() == 1 || flow.cut == Cut::z) return Cut::z;
  const std::optional<std::string> obstacle = obstacle_to_cutting_x(flow.grid, available);
  if (flow.cut == Cut::x) {
    if (obstacle) throw InputError(fmt::format(R"(domain.cut: cannot be "x" here: {}. Use "z" or "auto")", *obstacle));
    return Cut::x;
  }
  const bool x_is_faster =
      !obstacle && seconds_of_step_under(Cut::x, flow, available) < seconds_of_step_under(Cut::z, flow, available);
  return x_is_faster ? Cut::x : Cut::z;
}

}  // namespace

method::Layout usable_ranks(const FlowCase& flow, const method::Layout& available) {
  return usable_under(choose_cut(flow, available), flow.grid, available);
}

Decomposition decompose(const FlowCase& flow, const method::Layout& layout) {
  const bool is_too_many_for_z = layout.ranks() > most_slabs(flow.grid.z.cells());
  return {flow.grid, layout.islands(), is_too_many_for_z ? Cut::x : choose_cut(flow, layout)};
}

}  // namespace a2::flow
