// One term of the force field, as `Forces` calls it: the pair potential, EAM, a many-body potential, all bonded
// interactions together, or PME. Those that pass over the neighbour lists are made here.
#pragma once

#include "solver/md/forces/pair_lists.hpp"

namespace a2::md {

/// A term's work in a step comes in up to three parts, which `Forces` calls for all terms in turn. With
/// `Thermo::summed`, a term also leaves this rank's share of its energy and virial in `MdControls::energies`. Every
/// call is collective.
///
/// A term is called before the host knows whether the lists are stale. If they are, its forces are thrown away, so its
/// kernels should return at once on `DisplacementCheck::is_stale`.
class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// Adapts the term to new neighbour lists, and to the atoms and ghosts that the rank now has.
  virtual void adapt_to_new_lists() {}

  /// Starts work that is to overlap the other terms'.
  virtual void start(Thermo /*thermo*/) {}

  /// Does the work that needs no ghosts, while those travel.
  virtual void compute_local(Thermo /*thermo*/) {}

  /// Does the rest, once the ghosts have arrived. The first term sets the atoms' forces, and the others add to them.
  virtual void compute_nonlocal(Thermo thermo) = 0;

  /// Adds the term to each atom's energy and virial, which the first term finds at zero. The forces must be up to date,
  /// and stay as they are.
  virtual void tally(const TallyRequest& request) = 0;
};

/// The analytic or tabulated pair potential, with the real-space part of the Ewald sum if there is one.
template <class Real>
std::unique_ptr<ForceTerm> make_pair_term(const ForceInputs& inputs, PairLists<Real>& lists,
                                          const std::optional<Ewald>& ewald);
template <class Real>
void count_pair_term_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

/// The embedded-atom potential: its densities, embedding energies and pair forces.
template <class Real>
std::unique_ptr<ForceTerm> make_eam_term(const ForceInputs& inputs, PairLists<Real>& lists);
template <class Real>
void count_eam_term_memory(MemoryTally& tally, const EamPotential& potential, const ExpectedCounts& expected);

/// A Stillinger-Weber or Tersoff potential.
template <class Real>
std::unique_ptr<ForceTerm> make_many_body_term(const ForceInputs& inputs, PairLists<Real>& lists);
void count_many_body_term_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

/// Walls, the indenter and the groups' rules. It must come last.
std::unique_ptr<ForceTerm> make_external_term(const ForceInputs& inputs);

}  // namespace a2::md
