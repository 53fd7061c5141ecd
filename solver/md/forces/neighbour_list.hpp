// One Verlet neighbour list: its memory, and building, pruning and passing over it. Each processor has its own kind.
#pragma once

#include "kernels/md/analysis/pair_histogram.hpp"
#include "kernels/md/analysis/pair_tally.hpp"
#include "kernels/md/many_body/site_pass.hpp"
#include "kernels/md/neighbours/pruning.hpp"
#include "kernels/md/neighbours/search.hpp"
#include "kernels/md/pair/pair_pass.hpp"
#include "solver/md/forces/molecules.hpp"

namespace a2::md {

/// What a list pairs this rank's atoms with.
enum class Neighbours : std::uint8_t { atoms, ghosts, all };

/// What a list is built from.
template <class Real>
struct ListInputs {
  const Domain& domain;
  const BondedView& bonded;
  PackedCoordinates<Real> packed;
  ListRanges ranges;
  const DisplacementCheck* displacement;

  Search search(Neighbours neighbours, bool is_half) const;

  template <class List>
  Pruning<Real, List> first_pruning(const List& list) const {
    const auto units = [&](double length) { return static_cast<Real>(length * packed.per_length); };
    return {packed,      list, units(ranges.core()), units(ranges.inner()), units(ranges.outer()), /*is_first=*/true,
            displacement};
  }
};

template <class Real>
using AnySitePass = std::variant<SitePass<Real, Xyz>, SitePass<Real, Tally>>;

template <class Real>
class NeighbourList {
 public:
  virtual ~NeighbourList() = default;

  /// Makes room for a list of this many atoms and entries. `plan` calls it with a tally.
  virtual void reserve(Allocator& allocator, Index atoms, Index entries) = 0;

  /// Queues the search for neighbours and exclusions, once the coordinates are packed. A GPU adds
  /// the entries that it needs to `*needed`, which is device memory and starts at zero.
  virtual void build(const ListInputs<Real>& inputs, Index* needed) = 0;

  /// Whether a build that needed this many entries is complete. If not, the list has made room for another.
  virtual bool confirm(Index needed) = 0;

  /// Prunes the outer list to the inner one, if it is new or the displacement check says so. A GPU does that in the
  /// next `sum`.
  virtual void prune() = 0;

  /// Sums an evaluator over the list, unless it is stale. A list of ghosts alone adds to the forces, and the others set
  /// them.
  virtual void sum(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, Thermo thermo) = 0;

  /// Adds the pairs to the atoms' tallies, after a `sum` with the same positions.
  virtual void tally(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, const TallyRequest& request) = 0;

  /// Sums a many-body potential over a list of `Neighbours::all`, unless it is stale.
  virtual void sum_sites(const AnySitePass<Real>& pass, const ManyBodyStyle<Real>& style) = 0;

  virtual void count_pairs(const PairHistogram& histogram) = 0;
};

/// `device` is null for a list that is only to be counted by `reserve`.
template <class Real>
std::unique_ptr<NeighbourList<Real>> make_cpu_neighbour_list(Device* device, const MdCase& md, Neighbours neighbours);
template <class Real>
std::unique_ptr<NeighbourList<Real>> make_gpu_neighbour_list(Device* device, const MdCase& md, Neighbours neighbours);

}  // namespace a2::md
