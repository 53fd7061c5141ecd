// One rank's part of the spatial decomposition: the atoms of its brick in sorted order, their migration to other ranks,
// and the exchange of ghost atoms.
#pragma once

#include "kernels/md/atoms/rebuild.hpp"
#include "solver/comm/all_to_all.hpp"
#include "solver/md/domain/atom_arrays.hpp"
#include "solver/md/domain/bin_sorter.hpp"
#include "solver/md/domain/brick_layout.hpp"
#include "solver/md/domain/rank_counters.hpp"

namespace a2::md {

/// An atom that a rank brings to `Domain::load`.
struct LoadedAtom {
  AtomRow row;
  std::optional<Xyz> constraint_centre;  ///< The position of the atom that it is constrained to, if any.
};

/// What `plan` expects one of the ranks to hold.
struct ExpectedCounts {
  int ranks;
  Index atoms;
  Index ghosts;
  Index received_ghosts;  ///< The ghosts that are not images of its own atoms.
  Index migrating_atoms;  ///< The atoms that leave it in one rebuild.
  Index list_entries;     ///< The entries of all its neighbour lists, before they are pruned.

  Index packed() const { return atoms + ghosts; }
};

/// This rank's brick. Every member that is not const is collective.
class Domain {
 public:
  /// `box` is where the device keeps the present box.
  Domain(comm::ParallelContext& context, const MdCase& md, const Box* box);

  /// Adds a domain's arrays to a tally.
  static void count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

  /// Changes the bricks. `load` or `rebuild` must follow.
  void set_layout(const BrickLayout& layout);
  const BrickLayout& layout() const { return layout_; }

  /// Replaces the atoms by those that the ranks bring, from anywhere in the box. `rebuild` must follow.
  void load(const Box& box, Index count, const std::function<LoadedAtom(Index)>& atom);

  /// Migrates each atom to its owner, sorts the atoms, and finds the ghosts within `range`. Forces are lost, and
  /// `Atoms::constraint_centres` must be filled in before the next call.
  void rebuild(const Box& box, double range);

  /// Whether the atoms are still as `load` left them, so that `rebuild` will neither wrap nor migrate any.
  bool is_just_loaded() const { return is_just_loaded_; }

  /// Changes what acts on the groups. `rebuild` must follow.
  void set_group_rules(const std::vector<GroupRule>& rules, GroupBits of_nose_hoover);

  /// Sends the new positions of the atoms that other ranks hold as ghosts. `rebuild` leaves the ghosts up to date.
  void start_ghost_exchange();
  void finish_ghost_exchange();

  const Atoms& atoms() const { return atoms_; }
  const SortedItems& sorted_atoms() const { return sorted_atoms_; }

  /// The velocities at the last `rebuild`, from which a replay starts.
  const Xyz* listed_velocities() const { return arrays_.listed_velocities(); }

  const Bricks& bricks() const { return bricks_; }
  /// The space that this rank's brick takes up.
  Box space() const { return bricks_.space_of(own_brick()); }

  /// The part of the brick that held the atoms at the last `rebuild`. It is the whole, unless much of that was empty.
  const Region& occupied() const { return occupied_; }

  Ghosts ghosts() const;
  double ghost_range() const { return ghost_range_; }
  int ghost_count() const { return static_cast<int>(ghost_exchange_.received() + own_images_); }
  const SortedItems& sorted_ghosts() const { return sorted_ghosts_; }

  /// The images of this rank's atoms that other ranks need, and how many go to each.
  std::span<const Image> sent_images() const { return images_.span().first(sent_images_); }
  const comm::Traffic& ghost_traffic() const { return ghost_traffic_; }

 private:
  struct MigrationCounts {
    Index left = 0;
    Index arrived = 0;
  };

  Int3 own_brick() const { return bricks_.brick_of(context_.rank()); }

  ImageFinder image_finder() const { return {bricks_on_device(), own_brick(), ghost_range_, space()}; }
  Bricks bricks_on_device() const { return layout_.in(bricks_.box, cuts_on_device_.data()); }
  MigratedAtoms migrated_atoms(bool all_stay) const;
  MigrationCounts migrate();
  Sorting<MigratedAtoms> bin_atoms(MigrationCounts migration, bool wraps);
  void sort_atoms(const Sorting<MigratedAtoms>& binned, MigrationCounts migration);
  void send_ghosts();
  void sort_ghosts();
  void point_at_arrays(Index count);

  comm::ParallelContext& context_;
  Device& device_;
  const Box* box_on_device_;
  BrickLayout layout_;
  Buffer<double> cuts_on_device_;
  Bricks bricks_;
  Buffer<double> masses_;
  Buffer<double> charges_;
  Buffer<GroupRule> group_rules_;
  AtomArrays arrays_;
  Atoms atoms_{};
  bool is_just_loaded_ = false;  ///< Every atom is wrapped and with its owner, so `rebuild` migrates none.

  RankCounters counters_;
  BinSorter sorter_;
  double longest_even_side_;  ///< A longer brick is always surveyed, so that `occupied` leaves its empty space out.
  Region occupied_{};
  SortedItems sorted_atoms_;
  SortedItems sorted_ghosts_;
  Buffer<Image> images_;  ///< Those that are sent, by rank, and then those that are this rank's own ghosts.
  Index sent_images_ = 0;
  Index own_images_ = 0;
  comm::Traffic ghost_traffic_;
  comm::AllToAll<AtomRow> migration_;
  comm::AllToAll<Ghost> ghost_exchange_;
  double ghost_range_ = 0;
};

}  // namespace a2::md
