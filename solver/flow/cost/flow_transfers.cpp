#include "solver/flow/cost/flow_transfers.hpp"

#include "kernels/flow/cuda/poisson/cuda_poisson.hpp"
#include "kernels/flow/terms/isotropic_forcing.hpp"
#include "kernels/flow/unsteady/given_values.hpp"
#include "solver/comm/striped_exchange.hpp"
#include "solver/flow/pressure/cut_solver.hpp"
#include "solver/flow/solids/leak_meter.hpp"
#include "solver/flow/stepping/halos.hpp"

namespace a2::flow {
namespace {

using method::Transfer;

constexpr double rk_stages = wray_rk3.size();

/// Counts a message as a `StripedExchange` sends it.
void send_striped(Transfer& transfer, int from, int to, Index bytes) {
  const method::Layout& layout = transfer.layout;
  const Range here = layout.ranks_on(layout.node_of(from));
  const Range there = layout.ranks_on(layout.node_of(to));
  if (here == there) return transfer.send(from, to, static_cast<double>(bytes));
  for (int member = static_cast<int>(here.begin); member < here.end; ++member) {
    const auto stripe = static_cast<double>(comm::stripe_of(bytes, here, member).size());
    transfer.send(from, member, stripe);
    transfer.over_network[member] += stripe;
  }
  for (int member = static_cast<int>(there.begin); member < there.end; ++member)
    transfer.send(member, to, static_cast<double>(comm::stripe_of(bytes, there, member).size()));
}

class TransferList {
 public:
  TransferList(const FlowModel& model, const Decomposition& decomposition)
      : model_(model), grid_(model.grid), decomposition_(decomposition), layout_(decomposition.islands()) {}

  std::vector<Transfer> take() { return std::move(transfers_); }

  /// One field's planes and columns, as `Halos` sends them.
  Transfer halos_of_a_field() const {
    Transfer transfer(layout_, 1);
    const Index rows = grid_.y.cells() + (grid_.y.periodic() ? 0 : 2);
    for (int rank = 0; rank < layout_.ranks(); ++rank) {
      const Range block = decomposition_.block_of(rank).ranks;
      if (const bool is_top = rank == block.end - 1; !is_top || grid_.z.periodic()) {
        const int above = is_top ? static_cast<int>(block.begin) : rank + 1;
        const Index bytes = bytes_of_a_halo_plane(model_, decomposition_.subdomain_of(rank));
        send_striped(transfer, rank, above, bytes);
        send_striped(transfer, above, rank, bytes);
      }
      for (const ColumnPiece& piece : ColumnPieces(grid_, decomposition_, rank).sends)
        transfer.send(rank, piece.peer, bytes_of(piece.planes.size() * rows));
    }
    return transfer;
  }

  void add_halos(Transfer of_a_field, int fields, double times, double hiding_share) {
    for (std::vector<double>* link : {&of_a_field.over_nvlink, &of_a_field.over_network}) {
      for (double& bytes : *link) bytes *= fields;
    }
    of_a_field.times = times;
    of_a_field.hiding_share = hiding_share;
    add_unless_empty(std::move(of_a_field));
  }

  /// Adds this many `InterfaceSolver::solve`s of `lines_of(block)` lines.
  void add_solves_along_z(double times, const auto& lines_of) {
    std::vector<Level> levels;
    for (const Range island : layout_.islands()) {
      std::vector<Range> slabs;
      for (Index member = island.begin; member < island.end; ++member) slabs.push_back({member, member + 1});
      levels.emplace_back(slabs, lines_of(decomposition_.block_of(static_cast<int>(island.begin))));
    }
    add_levels(times, levels);
    if (!decomposition_.is_cut_in_x()) add_levels(times, {{layout_.islands(), lines_of(decomposition_.blocks()[0])}});
  }

  /// Adds the exchanges of each stage's `CutSolver`, besides its solves along z.
  void add_solves_across_cuts() {
    const Index planes = grid_.z.cells();
    const Modes modes = gpu_modes(grid_.plane_axes(decomposition_.subdomain_of(0)));
    const Level level = CutSolver<double>::level_of(grid_, decomposition_, modes);
    const Index y_modes = modes.along_y().count();
    Transfer to_holders(layout_, rk_stages);
    Transfer to_slabs(layout_, rk_stages);
    for (int rank = 0; rank < layout_.ranks(); ++rank) {
      const Index own_planes = decomposition_.subdomain_of(rank).z.size();
      const Index held_modes = level.held_by(rank, decomposition_.block_index(rank)).size() / planes;
      to_holders.over_nvlink[rank] = bytes_of(2 * own_planes * (y_modes - held_modes));
      to_slabs.over_nvlink[rank] = bytes_of(2 * held_modes * (planes - own_planes));
    }
    add_unless_empty(std::move(to_holders));
    add_unless_empty(std::move(to_slabs));
    add_levels(rk_stages, {level});
    add_reductions(2 * rk_stages);  // The blocks' net loads, and their levels.
  }

  /// Adds sums of a few numbers, which cost only their latency.
  void add_reductions(double times) { transfers_.emplace_back(layout_, times); }

 private:
  double bytes_of(Index numbers) const { return static_cast<double>(numbers * model_.bytes_per_number()); }

  void add_unless_empty(Transfer transfer) {
    if (!transfer.is_empty()) transfers_.push_back(std::move(transfer));
  }

  /// Adds the exchanges of levels that run side by side, in which both interfaces of each line go to its solver and
  /// back. They are the sum of `routes_of`, which would take too long for thousands of ranks.
  void add_levels(double times, const std::vector<Level>& levels) {
    Transfer there(layout_, times);
    Transfer back(layout_, times);
    for (const Level& level : levels) {
      for (Index partition = 0; partition < level.partitions(); ++partition) {
        const Range holders = level.holders()[partition];
        const Range node = layout_.ranks_on(layout_.node_of(static_cast<int>(holders.begin)));
        const Index partitions_on_node = node == level.solvers() ? level.partitions() : 1;
        for (int rank = static_cast<int>(holders.begin); rank < holders.end; ++rank) {
          const Range held = level.held_by(rank, partition);
          const Range solved = level.solved_by(rank);
          const Index kept = overlap(held, solved).size();
          Index staying_on_node = 0;
          for (int member = static_cast<int>(node.begin); member < node.end; ++member)
            staying_on_node += overlap(held, level.solved_by(member)).size();
          there.over_nvlink[rank] = bytes_of(2 * (staying_on_node - kept));
          there.over_network[rank] = bytes_of(2 * (held.size() - staying_on_node));
          back.over_nvlink[rank] = bytes_of(2 * (solved.size() * partitions_on_node - kept));
          back.over_network[rank] = bytes_of(2 * solved.size() * (level.partitions() - partitions_on_node));
        }
      }
    }
    add_unless_empty(std::move(there));
    add_unless_empty(std::move(back));
  }

  const FlowModel& model_;
  const Grid& grid_;
  const Decomposition& decomposition_;
  method::Layout layout_;
  std::vector<Transfer> transfers_;
};

}  // namespace

std::vector<Transfer> flow_transfers(const FlowModel& model, const Decomposition& decomposition,
                                     const Overlaps& overlaps) {
  const Grid& grid = model.grid;
  TransferList list(model, decomposition);

  const Transfer of_a_field = list.halos_of_a_field();
  const int fields = model.transported_fields() + (model.implicit_z ? 1 : 0);
  list.add_halos(of_a_field, fields, rk_stages - 1, overlaps.in_earlier_stages);
  list.add_halos(of_a_field, fields, 1, overlaps.in_last_stage);
  if (!model.solids.empty() && !model.implicit_z) list.add_halos(of_a_field, 1, 1, 0);  // The pressure's.
  if (model.les) list.add_halos(of_a_field, 1, rk_stages, overlaps.of_eddy_viscosity);

  // Under the x cut, each block solves its own Poisson problem twice.
  list.add_solves_along_z(rk_stages * (decomposition.is_cut_in_x() ? 2 : 1), [&](const Block& block) {
    return gpu_modes(grid.plane_axes({block.columns, {0, grid.z.cells()}})).lines();
  });
  if (decomposition.is_cut_in_x()) list.add_solves_across_cuts();
  if (model.implicit_z) {
    // Beside solids, three numbers of each line go to every other slab too, where a solve sends two there and back.
    const double others = static_cast<double>(decomposition.blocks().front().ranks.size() - 1);
    list.add_solves_along_z(rk_stages * (model.solids.empty() ? 1 : 1 + 0.75 * others), [&](const Block& block) {
      return model.transported_fields() * block.columns.size() * grid.y.cells();
    });
  }

  // The CFL rate; and in each stage, any held flow rate and any outflow.
  list.add_reductions(1 + (model.physics.holds_bulk_velocity ? rk_stages : 0) + (model.outflows() > 0 ? rk_stages : 0));
  if (IsotropicForcing<double>::needs(model)) list.add_reductions(rk_stages);
  if (model.has_moving_solids() && model.has_changing_solids()) list.add_reductions(rk_stages);
  if (axis_of_stream(model)) list.add_reductions(1);
  if (has_unsteady_inflow(model)) list.add_reductions(rk_stages);
  return list.take();
}

}  // namespace a2::flow
