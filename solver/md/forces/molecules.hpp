// The molecular part of a rank's dynamics: the topology on its device, its atoms' bonded partners, and their forces.
#pragma once

#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/bonded/bonded_partners.hpp"
#include "solver/md/case/md_case.hpp"
#include "solver/md/domain/domain.hpp"

namespace a2::md {

/// What the search for bonded partners leaves on the device, for the host to check.
struct PartnerReport {
  double missing_partner;  ///< The result of `FindPartners`.
  double overlong_term;    ///< The result of `FindOverlongTerms`.
  int centres;
};

class Molecules {
 public:
  Molecules(comm::ParallelContext& context, const MdCase& md, const Domain& domain, MdControls* controls);

  /// Adds to a tally the memory of a rank with this many atoms and ghosts.
  static void count_memory(MemoryTally& tally, const MolecularTopology& topology, Index atoms, Index ghosts);

  /// Queues the search for the atoms' bonded partners, after the domain is rebuilt. `*report` starts as zeros.
  void find_partners(PartnerReport* report);

  /// Takes in that report, collectively. Throws `SimulationError` if the atoms of a term are too far apart.
  void confirm(const PartnerReport& report);

  /// Adds the bonded forces, once the ghosts have arrived. Unless `Thermo::skipped`, it also leaves this rank's share
  /// of `Energies::bonded` in the controls.
  void add_forces(Thermo thermo);
  /// Adds the bonded terms to the atoms' tallies.
  void tally(const TallyRequest& request);

  /// The kernels' view of the topology and the partners. It holds until the domain is next rebuilt.
  const BondedView& bonded_view() const { return view_; }

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const MolecularTopology& topology);

    /// Makes room for the partners of `atoms`, to be found among `packed` indices.
    void reserve(Allocator& allocator, const MolecularTopology& topology, Index atoms, Index packed);

    Buffer<TopologyTemplate> templates;
    Buffer<BondedPartner> partners;
    Buffer<BondedTerm> terms;
    Buffer<BondedParameters> parameters;
    Buffer<ConstraintCluster> constraint_clusters;
    Buffer<int> partner_indices;
    Buffer<int> hash_table;
    Buffer<int> centres_before;
    Buffer<int> centres;
  };

  AtomHashTable hash_atoms();

  comm::ParallelContext& context_;
  Device& device_;
  const MdCase& md_;
  const Domain& domain_;
  MdControls* controls_;
  Buffers buffers_;
  BondedView view_;
};

}  // namespace a2::md
