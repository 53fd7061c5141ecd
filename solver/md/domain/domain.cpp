#include "solver/md/domain/domain.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

#include "solver/md/domain/compactness.hpp"

namespace a2::md {
namespace {

Index total(const std::vector<Index>& counts) { return std::reduce(counts.begin(), counts.end()); }

/// The `Sorting::crowding` for each atom above which an even grid is given up. A gas has 0.03, and atoms that fill a
/// third of their brick about this.
constexpr double most_crowding = 0.15;

/// An even grid for so many items in a space. That of a tilted space has empty bins in its corners.
BinGrid even_grid_over(const Box& space, double items) {
  constexpr double most_bins_per_item = 8;
  const Region region = space.bounding_region();
  return BinGrid::over(region.low, region.size, items * std::min(region.volume() / space.volume(), most_bins_per_item));
}

struct OwnedRow {
  AtomRow row;
  int owner;
};

/// Does for an atom on the host what `wrap_atom` does on the device, and finds the rank that owns it.
OwnedRow wrap_and_assign(LoadedAtom atom, const Bricks& bricks) {
  auto& [row, centre] = atom;
  const Box frame = bricks.frame();
  if (Int3 unused{}; centre) {
    frame.wrap(*centre, unused);
    frame.wrap_beside(*centre, row.position, row.identity.image);
  } else {
    frame.wrap(row.position, row.identity.image);
  }
  return {row, bricks.owner_of(centre.value_or(row.position))};
}

}  // namespace

Domain::Domain(comm::ParallelContext& context, const MdCase& md, const Box* box)
    : context_(context),
      device_(context.device()),
      box_on_device_(box),
      layout_{choose_bricks(context.size(), md.system.box().lengths())},
      bricks_(layout_.in(md.system.box())),
      masses_(device_, "the masses", md.inertias()),
      charges_(device_, "the charges", md.topology.charges),
      arrays_(md),
      counters_(device_, context.size()),
      sorter_(device_, md.ranges.outer()),
      longest_even_side_(most_cutoffs_in_mixed_precision * md.potential.cutoff),
      migration_(context, "migrating atoms"),
      ghost_exchange_(context, "ghost atoms") {
  atoms_.masses = masses_.data();
  atoms_.charges = charges_.data();
  atoms_.has_one_type = masses_.size() == 1;
}

void Domain::count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  const Index atoms = expected.atoms;
  const Index ghosts = expected.ghosts;
  AtomArrays(md).reserve(tally, atoms);
  BinSorter::count_memory(tally, atoms, ghosts);
  decltype(images_)().reserve(tally, "the atoms' images", ghosts);
  decltype(ghost_exchange_)::count_boxes(tally, expected.ranks, expected.received_ghosts);
  if (expected.ranks > 1) decltype(migration_)::count_boxes(tally, expected.ranks, expected.migrating_atoms);
}

void Domain::set_layout(const BrickLayout& layout) {
  layout_ = layout;
  cuts_on_device_ = {device_, "the bricks' cuts", layout_.cuts};
  bricks_ = layout_.in(bricks_.box);
}

void Domain::set_group_rules(const std::vector<GroupRule>& rules, GroupBits of_nose_hoover) {
  device_.wait();
  group_rules_ = {device_, "the groups' rules", rules};
  atoms_.rules = {group_rules_.data(), static_cast<int>(rules.size()), of_nose_hoover};
}

void Domain::point_at_arrays(Index count) {
  atoms_.count = static_cast<int>(count);
  atoms_.columns = arrays_of(arrays_.columns);
  atoms_.forces = arrays_.forces();
  atoms_.listed_positions = arrays_.listed_positions();
  atoms_.constraint_centres = arrays_.constraint_centres.data();
}

/// The hosts send the atoms to their owners in batches. One migration of them all would double the device's memory.
void Domain::load(const Box& box, Index count, const std::function<LoadedAtom(Index)>& atom) {
  constexpr Index batch = 1 << 14;
  const comm::Communicator& ranks = context_.ranks();
  bricks_.box = box;
  std::vector<Index> by_owner(ranks.size());
  for (Index n = 0; n < count; ++n) ++by_owner[wrap_and_assign(atom(n), bricks_).owner];
  const Index owned = total(ranks.all_to_all(by_owner));
  arrays_.reserve(device_, owned);
  point_at_arrays(owned);

  const Index most = std::ranges::max(ranks.all_gather(count));
  for (Index first = 0, loaded = 0; first < most; first += batch) {
    std::vector<std::vector<AtomRow>> for_rank(ranks.size());
    for (Index n = first; n < std::min(first + batch, count); ++n) {
      const auto [row, owner] = wrap_and_assign(atom(n), bricks_);
      for_rank[owner].push_back(row);
    }
    const std::vector<AtomRow> rows = ranks.all_to_all_v(for_rank);
    const auto upload = [&]<class T>(T AtomRow::*member, T* column) {
      if (column == nullptr || rows.empty()) return;
      device_.copy_rows({column + loaded, sizeof(T), &(rows.front().*member), sizeof(AtomRow), sizeof(T), rows.size()});
    };
    for_each_column(upload, atoms_.columns);
    device_.wait();
    loaded += std::ssize(rows);
  }
  is_just_loaded_ = true;
}

/// The host waits once for the counts of leaving atoms, if there are other ranks, and once for those of the images.
void Domain::rebuild(const Box& box, double range) {
  if (range > Image::most_periods * box.least_width())
    throw SimulationError(fmt::format("the box has shrunk to {:.3g}, far below the cutoff.", box.least_width()));
  bricks_.box = box;
  ghost_range_ = range;
  const bool has_moved = !std::exchange(is_just_loaded_, false);
  const bool migrates = has_moved && context_.size() > 1;
  if (has_moved && arrays_.constraint_centres.is_kept)
    for_each(device_, atoms_.count, WrapCentres{atoms_, bricks_.frame()});
  const MigrationCounts migration = migrates ? migrate() : MigrationCounts();
  sort_atoms(bin_atoms(migration, /*wraps=*/has_moved && !migrates), migration);
  send_ghosts();
  sort_ghosts();
}

MigratedAtoms Domain::migrated_atoms(bool all_stay) const {
  return {atoms_, migration_.inbox(), bricks_on_device(), context_.rank(), all_stay};
}

/// Wraps the atoms into the box, and sends away those that have left the brick. Arrivals wait in the inbox.
Domain::MigrationCounts Domain::migrate() {
  const MigratedAtoms source = migrated_atoms(/*all_stay=*/false);
  for_each(device_, atoms_.count, CountLeavingAtoms{source, counters_.slots()});
  counters_.start_fetch();
  const comm::Traffic traffic(context_, counters_.finish_fetch());
  migration_.resize(traffic);
  const Index left = traffic.total_sent();
  if (left > 0) for_each(device_, atoms_.count, PackLeavingAtoms{source, counters_.slots(), migration_.outbox()});
  migration_.start();
  migration_.finish();
  return {left, migration_.received()};
}

/// Puts the atoms into bins, and counts their images. It always tries an even grid first, so that the bins follow from
/// the present positions alone.
Sorting<MigratedAtoms> Domain::bin_atoms(MigrationCounts migration, bool wraps) {
  const MigratedAtoms source = migrated_atoms(migration.left == 0);
  const Index items = atoms_.count + migration.arrived;
  const Index count = items - migration.left;
  occupied_ = space().bounding_region();
  sorted_atoms_.grid = even_grid_over(space(), static_cast<double>(count));
  const Sorting<MigratedAtoms> even = sorter_.begin(source, items, sorted_atoms_, counters_.crowding_on_device());
  for_each(device_, items, CountAtomsAndImages{even, image_finder(), counters_.slots(), wraps});
  counters_.start_fetch();
  sorter_.fill(even, items);
  ghost_traffic_ = {context_, counters_.finish_fetch()};

  if (count == 0) occupied_.size = {};
  const bool is_crowded = static_cast<double>(counters_.crowding()) > most_crowding * static_cast<double>(count);
  if (!is_crowded && std::ranges::max(occupied_.size) < longest_even_side_) return even;
  occupied_ = sorter_.fit_grid(source, items, space().bounding_region(), count, sorted_atoms_);
  return sorter_.sort(source, items, sorted_atoms_);
}

void Domain::sort_atoms(const Sorting<MigratedAtoms>& binned, MigrationCounts migration) {
  const Index items = atoms_.count + migration.arrived;
  const Index count = items - migration.left;
  arrays_.reserve_spares(device_, count);
  for_each(device_, items, SortAtoms{binned, arrays_of(arrays_.spares)});
  std::swap(arrays_.columns, arrays_.spares);
  arrays_.reserve(device_, count);  // The columns have room already.
  point_at_arrays(count);
}

void Domain::send_ghosts() {
  sent_images_ = ghost_traffic_.total_sent();
  own_images_ = counters_.own_ghosts();
  images_.reserve(device_, "the atoms' images", sent_images_ + own_images_ + 1);
  ghost_exchange_.resize(ghost_traffic_);
  for_each(device_, atoms_.count,
           ListAtomsAndImages{atoms_, arrays_.listed_velocities(), image_finder(), counters_.slots(), images_.data(),
                              ghost_exchange_.outbox()});
  ghost_exchange_.start();
  ghost_exchange_.finish();
}

/// The ghosts get an even grid if the atoms have one, and their density explains the number of ghosts. To ask the
/// device how crowded that is would take another wait.
void Domain::sort_ghosts() {
  constexpr int too_few_to_matter = 64;
  const int count = ghost_count();
  const Box reached = space().widened(ghost_range_);
  const bool follows_atoms =
      sorted_atoms_.grid.is_even() && count <= 2 * (reached.volume() / space().volume() - 1) * atoms_.count;
  if (follows_atoms || count <= too_few_to_matter) {
    sorted_ghosts_.grid = even_grid_over(reached, follows_atoms ? atoms_.count + count : count);
  } else {
    sorter_.fit_grid(ghosts(), count, reached.bounding_region(), atoms_.count + count, sorted_ghosts_);
  }
  sorted_ghosts_.order.reserve(device_, "the ghosts' order", count);
  const Sorting<Ghosts> binned = sorter_.sort(ghosts(), count, sorted_ghosts_);
  for_each(device_, count, OrderBins<Ghosts>{binned, sorted_ghosts_.order.data()});
}

Ghosts Domain::ghosts() const {
  return {ghost_exchange_.inbox(), static_cast<int>(ghost_exchange_.received()), images_.data() + sent_images_, atoms_,
          box_on_device_};
}

void Domain::start_ghost_exchange() {
  for_each(device_, sent_images_, PackGhosts{atoms_, box_on_device_, images_.data(), ghost_exchange_.outbox()});
  ghost_exchange_.start();
}

void Domain::finish_ghost_exchange() {
  device_.phases().enter("exchange");
  ghost_exchange_.finish();
}

}  // namespace a2::md
