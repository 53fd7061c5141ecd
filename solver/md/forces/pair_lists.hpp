// A rank's packed coordinates and its neighbour lists, which all terms that sum over pairs share.
#pragma once

#include "solver/md/forces/neighbour_list.hpp"

namespace a2::md {

/// What the terms of the force field work on.
struct ForceInputs {
  comm::ParallelContext& context;
  const MdCase& md;
  Domain& domain;
  Molecules& molecules;
  MdControls* controls;  ///< The step's scalars, on the device.

  Device& device() const { return context.device(); }
};

/// The local pairs are summed while the ghosts travel, and the nonlocal ones once they have arrived.
enum class Locality : std::uint8_t { local, nonlocal };

template <class Real>
class PairLists {
 public:
  explicit PairLists(const ForceInputs& inputs);

  /// Adds the packed coordinates and the lists to a tally.
  static void count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

  /// Packs the coordinates and builds the lists, after the domain is rebuilt. Collective.
  void build(const ListRanges& ranges);

  /// Packs the atoms' new positions.
  void place_atoms();

  /// Packs the ghosts' new positions, once they have arrived.
  void place_ghosts();

  /// Prunes a list, if the displacement check says so.
  void prune(Locality locality);

  /// Sums an evaluator over a list. The local and the nonlocal pass together replace the forces or the densities.
  void sum(Locality locality, const PairEvaluator<Real>& evaluator, const PairArrays<Real>& arrays, Thermo thermo);

  /// Adds the pairs of both lists to the atoms' tallies. `scalars` are those of `PairArrays`.
  void tally(const PairEvaluator<Real>& evaluator, const Real* scalars, const TallyRequest& request);

  /// Sums a many-body potential, once the ghosts have arrived.
  void sum_sites(const AnySitePass<Real>& pass, const ManyBodyStyle<Real>& style);

  void count_pairs(const PairHistogram& histogram);

  const PackedCoordinates<Real>& packed() const { return packed_; }

 private:
  using List = std::unique_ptr<NeighbourList<Real>>;

  /// What a build leaves on the device. The host fetches it all in one wait.
  struct BuildReport {
    PartnerReport partners;
    std::array<Index, 2> entries;  ///< What each list needs.
  };

  /// The local and the nonlocal list. A lone GPU has no exchange to hide, and a many-body site needs all its
  /// neighbours at once, so those have all their pairs in the second.
  static std::array<List, 2> make_lists(Device* device, const MdCase& md, bool on_gpu, int ranks);

  const List& list(Locality locality) const { return lists_[locality == Locality::local ? 0 : 1]; }
  void lay_out_coordinates();

  ForceInputs inputs_;
  Buffer<PackedAtom<Real>> records_;
  PackedCoordinates<Real> packed_{};
  Real cutoff_ = 0;
  std::array<List, 2> lists_;
  Buffer<BuildReport> report_;
  Buffer<BuildReport> report_on_host_;
};

}  // namespace a2::md
