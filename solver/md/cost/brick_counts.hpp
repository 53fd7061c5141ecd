// What one rank's brick is expected to hold, if the atoms fill their box evenly.
#pragma once

#include <map>
#include <numbers>

#include "solver/md/cost/pme_workload.hpp"
#include "solver/md/forces/forces.hpp"

namespace a2::md {

/// Rounds an expected number down. A case that is beyond any machine is cut to a size whose bytes cannot overflow.
inline Index as_count(double number) { return static_cast<Index>(std::min(number, 0x1p50)); }

/// The numbers of atoms, ghosts and neighbours in one rank's brick.
class BrickCounts {
 public:
  BrickCounts(const MdCase& md, int ranks, double list_range, bool on_gpu)
      : md_(md),
        on_gpu_(on_gpu),
        list_range_(list_range),
        bricks_{md.system.box(), choose_bricks(ranks, md.system.box().lengths())},
        atoms_(md.system.size() / ranks) {}

  const Bricks& bricks() const { return bricks_; }
  double atoms() const { return atoms_; }
  bool has_eam() const { return md_.potential.eam.has_value(); }
  double real_bytes() const { return uses_mixed_precision(md_, bricks_.counts) ? sizeof(float) : sizeof(double); }

  PmePlan pme() const {
    return {*md_.first_ewald(on_gpu_), bricks_, md_.farthest_from_brick(), real_bytes() == sizeof(float)};
  }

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

  /// The entries that a GPU's lists have within a range. A cluster's four spheres hold about as many atoms as one that
  /// is wider by a third of the cluster's side.
  double entries_within(double range) const {
    const double side = std::cbrt(cluster_size * bricks_.box.volume() / md_.system.size());
    const double near = std::min(md_.atoms_within(range + side / 3), cluster_size * md_.atoms_within(range));
    return atoms_ / cluster_size * std::min(cluster_size + near, atoms_ + ghosts());
  }

  /// The room in a GPU's lists: `AtomList::room_for` each cluster, rounded up to a sector in each list.
  double room_in_gpu_lists() const {
    constexpr double for_lattices = 1.08;  // Their shells of neighbours can hold more than a liquid's.
    const double outer = entries_within(md_.ranges.outer());
    const double room = std::max(2 * outer - entries_within(md_.ranges.core()), entries_within(list_range_));
    return for_lattices * room + 1.5 * atoms_;
  }

  /// The entries of a CPU's neighbour lists before their first pruning. `Search` takes whole stacks of bins and whole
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
    const double sides = md_.potential.many_body ? 1.6 : 1;  // Its lists are full, not half.
    return sides * atoms_ / cluster_size * std::min(clusters, (atoms_ + ghosts()) / cluster_size + 2);
  }

  /// The entries of a CPU's `VerletList`, which only costly evaluators need: half of each atom's neighbours, more near
  /// the ghosts, and padding.
  double entries_by_atom() const {
    constexpr double share_of_neighbours = 0.7;
    constexpr double padding = 16;
    constexpr double with_spare = 1.125;
    const auto& analytic = md_.potential.analytic;
    const bool is_cheap = analytic && md_.system.cell.types == 1 && !analytic->style->is_costly;
    if (is_cheap || md_.ewald || md_.potential.many_body) return 0;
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
            .list_entries = as_count(on_gpu_ ? room_in_gpu_lists() : list_entries())};
  }

 private:
  const MdCase& md_;
  bool on_gpu_;
  double list_range_;
  Bricks bricks_;
  double atoms_;
};

}  // namespace a2::md
