// The forces on a rank's atoms: the sum of a list of terms, in a local part and one that needs the ghosts.
#pragma once

#include "kernels/md/analysis/pair_histogram.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "solver/md/forces/molecules.hpp"

namespace a2::md {

/// A domain's neighbour lists and the terms of its force field, in one precision.
class Forces {
 public:
  virtual ~Forces() = default;

  /// Builds the neighbour lists, after the domain is rebuilt. Collective.
  virtual void build_lists() = 0;

  /// Replaces PME's grid and the Ewald splitting, for a box of this size. `build_lists` must follow. Collective. Throws
  /// `SimulationError` if the grid does not fit in memory.
  virtual void set_ewald(const Ewald& ewald, const Box& box) = 0;

  /// Packs the atoms' positions for the pair kernels, which must be done whenever they have moved.
  virtual void place_atoms() = 0;

  /// The packed coordinates of mixed precision, for an integrator that fills them itself in place of `place_atoms`.
  /// Their records are null in double precision.
  virtual PackedCoordinates<float> mixed_coordinates() const = 0;

  /// Does the part of the forces that needs no ghosts, so that it can hide their exchange. Collective.
  virtual void compute_local(Thermo thermo) = 0;

  /// Completes the atoms' forces, once the ghosts have arrived. With `Thermo::summed` in both calls, it also leaves
  /// this rank's part of `MdControls::energies`. Collective.
  virtual void compute_nonlocal(Thermo thermo) = 0;

  /// Adds every term to the atoms' tallies, which must be zero. The forces must be up to date. Collective.
  virtual void tally(const TallyRequest& request) = 0;

  /// Adds the current pairs to a histogram, which must be within the lists' range.
  virtual void count_pairs(const PairHistogram& histogram) = 0;

  /// Builds lists for a histogram that reaches past the cutoff. The domain must just have been rebuilt with ghosts to
  /// match, and `build_lists` must come before the next forces. Collective.
  virtual void list_pairs_to(double range) = 0;
};

/// Whether a case runs in mixed precision. That keeps forces within 2e-5 only while bricks and clusters span a limited
/// number of cutoffs, and it limits the accuracy of Coulomb forces.
bool uses_mixed_precision(const MdCase& md, const Int3& bricks);

/// Whether a case runs in mixed precision while its atoms are, or are not, compact.
bool uses_mixed_precision(const MdCase& md, bool is_compact);

/// Adds to a tally the neighbour lists and the pair terms of one rank.
void count_force_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

std::unique_ptr<Forces> make_forces(comm::ParallelContext& context, const MdCase& md, Domain& domain,
                                    Molecules& molecules, MdControls* controls, bool is_compact);

}  // namespace a2::md
