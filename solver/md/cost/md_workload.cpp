#include "solver/md/cost/md_workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/md/cpu/verlet_list.hpp"
#include "solver/md/analysis/measurements.hpp"
#include "solver/md/cost/output_workload.hpp"
#include "solver/md/cost/step_kernels.hpp"
#include "solver/md/dynamics/md_solver.hpp"
#include "solver/method/step_time.hpp"

namespace a2::md {
namespace {

method::Transfer ghost_traffic(const BrickCounts& brick, const method::Layout& layout, double bytes_each, double times,
                               double share_of_pairs) {
  // The pairs that need no ghosts hide their exchange.
  const double local_share = std::cbrt(brick.atoms() / (brick.atoms() + brick.ghosts()));
  method::Transfer transfer(layout, times, local_share * share_of_pairs / (brick.has_eam() ? 2 : 1));
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    const Int3 own = brick.bricks().brick_of(rank);
    const std::array shares{brick.shares_along(0, own[0]), brick.shares_along(1, own[1]),
                            brick.shares_along(2, own[2])};
    for (const auto& [z, along_z] : shares[2]) {
      for (const auto& [y, along_y] : shares[1]) {
        for (const auto& [x, along_x] : shares[0]) {
          transfer.send(rank, brick.bricks().rank_of({x, y, z}),
                        bytes_each * brick.atoms() * along_x * along_y * along_z);
        }
      }
    }
  }
  return transfer;
}

}  // namespace

double md_bytes(const MdCase& md, int ranks, int island, MemoryTally::On processor) {
  const BrickCounts brick(md, ranks, md.widest_range(), processor == MemoryTally::On::gpu);
  const ExpectedCounts expected = brick.expected();
  MemoryTally tally(processor);
  MdSolver::count_memory(tally, md, expected);
  Measurements::count_memory(tally, md, ranks);
  count_output_memory(tally, md, expected.atoms);
  if (!tally.is_gpu()) {  // The host's vectors share a CPU's memory.
    tally.allocate("the lists by atom", as_count(brick.entries_by_atom()), sizeof(RowStart), Placement::host);
  }
  return tally.bytes() + (md.ewald ? pme_bytes(brick.pme(), island, processor) : 0);
}

method::Workload md_workload(const MdCase& md, const method::Layout& layout) {
  const BrickCounts brick(md, layout.ranks(), md.ranges.outer(), /*on_gpu=*/true);
  method::Workload workload;
  workload.decomposition = fmt::format("{} bricks", fmt::join(brick.bricks().counts, " x "));
  workload.memory_bytes =
      md_bytes(md, layout.ranks(), static_cast<int>(layout.ranks_on(0).size()), MemoryTally::On::gpu);
  const StepKernels kernels = kernels_of_step(md, brick, layout);
  workload.kernel_work = {kernels.pairs};
  const double seconds_of_pairs = method::nominal_seconds_of_step(workload, layout);
  workload.kernel_work = kernels.all;
  const double share_of_pairs =
      md.potential.many_body
          ? 0
          : seconds_of_pairs /
                method::nominal_seconds_of_step(workload, layout);  // Sites need the ghosts, so they hide nothing.

  // A step that rebuilds the lists makes its exchanges twice.
  constexpr double times = 1 + list_builds_per_step;
  workload.transfers.push_back(ghost_traffic(brick, layout, sizeof(Ghost), times, share_of_pairs));
  if (brick.has_eam())
    workload.transfers.push_back(ghost_traffic(brick, layout, sizeof(double), times, share_of_pairs));
  if (md.potential.many_body) workload.transfers.push_back(ghost_traffic(brick, layout, sizeof(Xyz), times, 0));
  if (md.ewald) add_pme_transfers(brick.pme(), layout, {times, share_of_pairs}, workload);
  // The ranks agree on their largest moves beside the forces, and then on the sums for a thermostat or barostat.
  workload.transfers.emplace_back(layout, 1, share_of_pairs);
  if (scales_velocities(longest_stage(md))) workload.transfers.emplace_back(layout, 1);
  // Nothing hides a build's migration, its ghosts, or the hosts' collectives.
  workload.transfers.emplace_back(layout, (md.topology.has_partners() ? 5 : 4) * list_builds_per_step);
  return workload;
}

std::string caveat_on_empty_space(const System& system) {
  constexpr double atoms_in_a_bin = 16;
  const io::BoxRecord& box = system.cell.box;
  const Xyz size = box.high - box.low;
  const int bins =
      std::max(1, static_cast<int>(std::cbrt(static_cast<double>(system.cell.atoms.size()) / atoms_in_a_bin)));
  const Bricks grid{{box.low, size, {}, box.tilt}, {bins, bins, bins}};
  std::vector<bool> is_filled(Index{bins} * bins * bins);
  for (const io::AtomRecord& atom : system.cell.atoms) is_filled[grid.owner_of(atom.position)] = true;
  const double filled = system.filled_box().volume() / system.box().volume() *
                        static_cast<double>(std::count(is_filled.begin(), is_filled.end(), true)) /
                        static_cast<double>(is_filled.size());
  if (filled > 0.9) return {};
  return fmt::format(
      "The atoms fill at most about {:.0f}% of the box, and the plan spreads them evenly. The run will have more "
      "pairs, "
      "and need about the memory and time of these atoms in a box that they fill, plus any PME grid's.",
      100 * filled);
}

}  // namespace a2::md
