#include "solver/flow/cost/flow_workload.hpp"

#include "kernels/flow/backend.hpp"
#include "solver/flow/output/banner.hpp"
#include "solver/flow/pressure/levels.hpp"
#include "solver/flow/stepping/decomposition.hpp"

namespace a2::flow {
namespace {

constexpr double stages = wray_rk3.size();

/// The doubles that a plain channel's stage reads and writes for each cell. The first figure is the simulator's count,
/// which a cache without end would allow. The rest are what an A100's 40 MB cannot keep, and what cuFFT is assumed to
/// add.
double doubles_of_channel(const FlowModel& model) {
  const Grid& grid = model.grid;
  const double counted = defers_correction(model) ? 27 : 35;
  constexpr double rows_beside_tiles = 1.5;
  constexpr double pivots_of_mirrored_modes = 1;
  constexpr double pass_of_both_transforms = 4;
  constexpr int longest_transform_in_one_pass = 4096;
  double extra_passes = 1;  // Between real and complex.
  for (const Axis* axis : {&grid.x, &grid.y}) extra_passes += axis->cells() > longest_transform_in_one_pass ? 1 : 0;
  return counted + rows_beside_tiles + pivots_of_mirrored_modes + extra_passes * pass_of_both_transforms;
}

/// The doubles that other boundaries add to those, counted from the kernels.
double doubles_of_boundaries(const FlowModel& model) {
  const Grid& grid = model.grid;
  double doubles = 0;
  if (!grid.x.periodic() || !grid.y.periodic()) doubles += 4.5;  // The twiddles, and putting the pressure in order.
  if (!grid.x.periodic()) doubles += 2;                          // Pivots that no two lines share.
  for (const auto& pair : model.faces) {  // Several outflows read the predicted velocity along their axes.
    if (model.outflows() > 1 && std::ranges::count(pair, FaceType::outflow, &Face::type) > 0) doubles += 1;
  }
  return doubles;
}

/// A stage's traffic for each cell, and its launches.
struct StageCost {
  double doubles_per_cell;
  double kernels;
};

StageCost stage_cost(const FlowModel& model) {
  const int bounded_axes = (model.grid.x.periodic() ? 0 : 1) + (model.grid.y.periodic() ? 0 : 1);
  StageCost cost{doubles_of_channel(model) + doubles_of_boundaries(model), 16.0 + 10 * bounded_axes};
  for (const ActiveTerm& term : terms_of(model)) {
    cost.doubles_per_cell += term.numbers_per_cell;
    cost.kernels += term.kernels;
  }
  return cost;
}

/// Each stage's exchange of this many fields' halos.
method::Transfer halo_transfer(const FlowModel& model, int fields, const method::Layout& layout) {
  const Grid& grid = model.grid;
  constexpr double share_of_interior = 0.2;
  const double bytes = fields * sizeof(double) *
                       static_cast<double>(PlaneLayout(cells_of(model, grid.whole()), cache_line<double>).size);
  method::Transfer transfer(layout, stages, share_of_interior);
  for (int rank = 0; rank < layout.ranks - (grid.z.periodic() ? 0 : 1); ++rank) {
    transfer.send(rank, (rank + 1) % layout.ranks, bytes);
    transfer.send((rank + 1) % layout.ranks, rank, bytes);
  }
  return transfer;
}

/// Adds the exchanges of each stage's `InterfaceSolver`, in which both interfaces of each line go there and back. They
/// are the sum of `routes_of`, which would take too long for thousands of ranks.
void add_interface_transfers(method::Workload& workload, const method::Layout& layout, Index lines) {
  method::Transfer between_slabs(layout, 2 * stages);
  method::Transfer between_islands(layout, 2 * stages);
  const auto bytes = [](Index count) { return 2 * sizeof(double) * static_cast<double>(count); };
  const Range all{0, layout.ranks};
  for (int rank = 0; rank < layout.ranks; ++rank) {
    const Range node = layout.ranks_on(layout.node_of(rank));
    const Range held = even_share(lines, node.size(), rank - node.begin);
    between_slabs.over_nvlink[rank] = bytes(lines - held.size());
    const Range solved_on_node{even_share(lines, layout.ranks, node.begin).begin,
                               even_share(lines, layout.ranks, node.end - 1).end};
    const Index staying = overlap(held, solved_on_node).size();
    between_islands.over_nvlink[rank] = bytes(staying - overlap(held, even_share(lines, all.size(), rank)).size());
    between_islands.over_network[rank] = bytes(held.size() - staying);
  }
  if (layout.ranks_on(0).size() > 1) workload.transfers.push_back(between_slabs);
  if (layout.nodes() > 1) workload.transfers.push_back(between_islands);
}

}  // namespace

method::Workload flow_workload(const FlowCase& flow, const method::Layout& layout) {
  const Grid& grid = flow.grid;
  const Index planes = even_share(grid.z.cells(), layout.ranks, 0).size();
  const double cells = static_cast<double>(grid.plane_cells()) * (static_cast<double>(planes) + 0.5);  // With halos.
  const StageCost cost = stage_cost(flow);
  method::Workload workload;
  workload.decomposition = describe_slabs(grid.z.cells(), layout.ranks);
  workload.dram_bytes = stages * cells * cost.doubles_per_cell * sizeof(double);
  workload.kernels = stages * cost.kernels;

  workload.transfers.push_back(halo_transfer(flow, flow.transported_fields() + (flow.implicit_z ? 1 : 0), layout));
  if (flow.les) workload.transfers.push_back(halo_transfer(flow, 1, layout));
  add_interface_transfers(workload, layout, gpu_modes(grid, grid.whole()).lines());
  if (flow.implicit_z) add_interface_transfers(workload, layout, flow.transported_fields() * grid.plane_cells());
  return workload;
}

}  // namespace a2::flow
