#include "solver/md/cost/md_workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <numbers>

#include "kernels/md/cpu/verlet_list.hpp"
#include "solver/md/analysis/measurements.hpp"
#include "solver/md/cost/pme_workload.hpp"
#include "solver/md/dynamics/md_solver.hpp"
#include "solver/md/output/stored_atoms.hpp"

namespace a2::md {
namespace {

/// A liquid rebuilds its neighbour lists about every 20 steps, and a solid hardly ever.
constexpr double list_builds_per_step = 1.0 / 30;

/// Rounds an expected number down. A case that is beyond any machine is cut to a size whose bytes cannot overflow.
Index as_count(double number) { return static_cast<Index>(std::min(number, 0x1p50)); }

/// The numbers of atoms, ghosts and neighbours in one rank's brick.
class BrickCounts {
 public:
  BrickCounts(const MdCase& md, int ranks, double list_range)
      : md_(md),
        list_range_(list_range),
        bricks_{md.system.box(), choose_bricks(ranks, md.system.box().lengths())},
        atoms_(md.system.size() / ranks) {}

  const Bricks& bricks() const { return bricks_; }
  double atoms() const { return atoms_; }
  bool has_eam() const { return md_.potential.eam.has_value(); }
  double real_bytes() const { return uses_mixed_precision(md_, bricks_.counts) ? sizeof(float) : sizeof(double); }

  PmePlan pme() const { return {*md_.ewald, bricks_, md_.farthest_from_brick(), real_bytes() == sizeof(float)}; }

  /// The share of the atoms of brick `from` that each brick along an axis gets, as its own or as ghosts.
  std::map<int, double> shares_along(int axis, int from) const {
    const int count = bricks_.counts[axis];
    const double range =
        std::max(md_.ghost_range(), list_range_ + md_.topology.longest_constraint) / bricks_.width(axis);
    std::map<int, double> shares;
    for (int offset = -static_cast<int>(std::ceil(range)); offset < range + 1; ++offset) {
      if (!bricks_.box.is_periodic(axis) && !Range{0, count}.contains(from + offset)) continue;
      shares[((from + offset) % count + count) % count] += std::min(1.0, range + 1 - std::abs(offset));
    }
    return shares;
  }

  double ghosts() const {
    double with_ghosts = atoms_;
    for (int axis = 0; axis < 3; ++axis) {
      double shares = 0;
      for (const auto& [brick, share] : shares_along(axis, bricks_.counts[axis] / 2)) shares += share;
      with_ghosts *= shares;
    }
    return with_ghosts - atoms_;
  }

  /// The ghosts that are not images of the brick's own atoms.
  double received_ghosts() const {
    double own_images = atoms_;
    for (int axis = 0; axis < 3; ++axis)
      own_images *= shares_along(axis, bricks_.counts[axis] / 2)[bricks_.counts[axis] / 2];
    return ghosts() - (own_images - atoms_);
  }

  /// The entries of the neighbour lists before their first pruning. `Search` takes whole stacks of bins and whole
  /// clusters, around a cluster's bounding box.
  double list_entries() const {
    using std::numbers::pi;
    const double volume_per_atom = bricks_.box.volume() / md_.system.size();
    const double width = BinGrid::stack_width(volume_per_atom);
    const double pitch = cluster_size * volume_per_atom / (width * width * width);  // Lengths are in widths.
    const double r = list_range_ / width;
    const double side = 1.6;
    const double stacks = side * side + 4 * side * r + pi * r * r;
    const double above_and_below = 2 * side * side * r + 2 * pi * side * r * r + 4 * pi / 3 * r * r * r;
    const double clusters = stacks * side + above_and_below / pitch;
    return atoms_ / cluster_size * std::min(clusters, (atoms_ + ghosts()) / cluster_size + 2);
  }

  /// The entries of a CPU's `VerletList`, which only costly evaluators need: half of each atom's neighbours, more near
  /// the ghosts, and padding.
  double entries_by_atom() const {
    constexpr double share_of_neighbours = 0.7;
    constexpr double padding = 16;
    constexpr double with_spare = 1.125;
    if (!has_eam() && (md_.ewald || (md_.system.cell.types == 1 && !md_.potential.analytic->style->is_costly)))
      return 0;
    const double sphere = 4 * std::numbers::pi / 3 * std::pow(md_.ranges.inner(), 3);
    return with_spare * atoms_ * (share_of_neighbours * sphere * md_.system.size() / bricks_.box.volume() + padding);
  }

  ExpectedCounts expected() const {
    constexpr double ghosts_per_migrating_atom = 60;
    return {.ranks = bricks_.size(),
            .atoms = as_count(atoms_),
            .ghosts = as_count(ghosts()),
            .received_ghosts = as_count(received_ghosts()),
            .migrating_atoms = as_count(received_ghosts() / ghosts_per_migrating_atom),
            .list_entries = as_count(list_entries())};
  }

 private:
  const MdCase& md_;
  double list_range_;
  Bricks bricks_;
  double atoms_;
};

method::Transfer ghost_traffic(const BrickCounts& brick, const method::Layout& layout, double bytes_each,
                               double times) {
  constexpr double share_of_local_pairs = 0.4;
  method::Transfer transfer(layout, times, share_of_local_pairs);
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

/// Adds the work of bonded terms, constraints and charges to that of a Lennard-Jones liquid.
void add_molecules(const MdCase& md, const BrickCounts& brick, const method::Layout& layout,
                   method::Workload& workload) {
  constexpr double instructions_per_term = 400;
  constexpr double bytes_per_bonded_atom = 100;
  constexpr double instructions_per_constraint = 900;
  constexpr double bytes_per_constrained_atom = 170;
  constexpr double instructions_per_charged_entry = 110;
  const MolecularTopology& topology = md.topology;
  double terms = 0;
  for (const unsigned index : topology.template_in_cell) terms += topology.templates[index].terms;
  workload.instructions +=
      brick.atoms() * (instructions_per_term * terms / static_cast<double>(topology.template_in_cell.size()) +
                       instructions_per_constraint * topology.constraints / md.system.size());
  workload.dram_bytes += brick.atoms() * ((terms > 0 ? bytes_per_bonded_atom : 0) +
                                          (topology.constraints > 0 ? bytes_per_constrained_atom : 0));
  workload.kernels += (terms > 0 ? 1 : 0) + (topology.constraints > 0 ? 1 : 0);
  if (!md.ewald) return;
  workload.instructions += instructions_per_charged_entry * brick.list_entries() * brick.real_bytes() / sizeof(float);
  add_pme_work(brick.pme(), brick.atoms(), layout, workload);
}

}  // namespace

double md_bytes(const MdCase& md, int ranks, int island, MemoryTally::On processor) {
  const BrickCounts brick(md, ranks, md.widest_range());
  const ExpectedCounts expected = brick.expected();
  MemoryTally tally(processor);
  MdSolver::count_memory(tally, md, expected);
  Measurements::count_memory(tally, md, ranks);
  if (!tally.is_gpu()) {  // The host's vectors share a CPU's memory.
    tally.allocate("the atoms for output", expected.atoms, StoredAtoms::bytes_per_atom(), Placement::host);
    tally.allocate("the lists by atom", as_count(brick.entries_by_atom()), sizeof(RowStart), Placement::host);
  }
  return tally.bytes() + (md.ewald ? pme_bytes(brick.pme(), island, processor) : 0);
}

/// The costs of an atom, a ghost and an entry are the simulator's counts for a Lennard-Jones liquid.
method::Workload md_workload(const MdCase& md, const method::Layout& layout) {
  constexpr double bytes_per_atom = 200;
  constexpr double bytes_per_atom_in_a_pass = 60;
  constexpr double bytes_per_ghost = 60;
  constexpr double bytes_to_send_a_ghost = 100;
  constexpr double bytes_per_entry_in_a_pass = 2.5;
  constexpr double instructions_per_atom = 400;
  constexpr double kernels_in_a_build = 40;
  const BrickCounts brick(md, layout.ranks(), md.ranges.outer());
  const double passes = brick.has_eam() ? 2 : 1;
  const double instructions_per_entry = (brick.has_eam() ? 360 : md.potential.analytic->style->instructions_per_entry) *
                                        brick.real_bytes() / sizeof(float);
  const double kernels = layout.ranks() == 1 ? 4 + 3 * passes : 8 + 5 * passes;
  method::Workload workload{
      fmt::format("{} bricks", fmt::join(brick.bricks().counts, " x ")),
      md_bytes(md, layout.ranks(), static_cast<int>(layout.ranks_on(0).size()), MemoryTally::On::gpu),
      (bytes_per_atom + bytes_per_atom_in_a_pass * passes) * brick.atoms() + bytes_per_ghost * brick.ghosts() +
          bytes_to_send_a_ghost * brick.received_ghosts() + bytes_per_entry_in_a_pass * passes * brick.list_entries(),
      instructions_per_atom * brick.atoms() + instructions_per_entry * brick.list_entries(),
      kernels + kernels_in_a_build * list_builds_per_step,
      {},
      {}};
  // A step that rebuilds the lists sends its ghosts twice.
  workload.transfers.push_back(ghost_traffic(brick, layout, sizeof(Ghost), 1 + list_builds_per_step));
  if (brick.has_eam())
    workload.transfers.push_back(ghost_traffic(brick, layout, sizeof(double), 1 + list_builds_per_step));
  workload.transfers.emplace_back(layout, 1);  // The ranks agree on whether the lists still hold.
  add_molecules(md, brick, layout, workload);
  return workload;
}

std::string caveat_on_empty_space(const System& system) {
  constexpr double atoms_in_a_bin = 16;
  const io::BoxRecord& box = system.cell.box;
  const Xyz size = box.high - box.low;
  const int bins =
      std::max(1, static_cast<int>(std::cbrt(static_cast<double>(system.cell.atoms.size()) / atoms_in_a_bin)));
  const Bricks grid{{box.low, size, {}}, {bins, bins, bins}};
  std::vector<bool> is_filled(Index{bins} * bins * bins);
  for (const io::AtomRecord& atom : system.cell.atoms) is_filled[grid.owner_of(atom.position)] = true;
  const double filled =
      static_cast<double>(std::count(is_filled.begin(), is_filled.end(), true)) / static_cast<double>(is_filled.size());
  if (filled > 0.9) return {};
  return fmt::format(
      "The atoms fill only about {:.0f}% of the box, and the plan spreads them evenly. The run will have more pairs, "
      "and need about the memory and time of these atoms in a box that they fill, plus any PME grid's.",
      100 * filled);
}

}  // namespace a2::md
