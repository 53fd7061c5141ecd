// Retunes PME, to keep it within coulomb.accuracy while a barostat changes the box or the atoms gather in a part of it.
#pragma once

#include <map>

#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// The PME parameters in use. With the box, they decide every later choice, so a checkpoint holds them.
struct EwaldChoice {
  Ewald ewald;
  Xyz length;                ///< The sides of the orthogonal box that they were chosen for.
  Index changes;             ///< How often the parameters have changed since the run began.
  double densification = 1;  ///< The highest local density so far, over that at the start.
};

/// Chooses the PME parameters as a run goes. It rounds a box's sides up to steps of half a percent, so that round-off,
/// which differs between ranks and processors, cannot change the choice.
class EwaldTuner {
 public:
  /// Makes the choice for the case's own box. Throws `InputError` if no grid is fine enough.
  EwaldTuner(const MdCase& md, bool on_gpu);

  const EwaldChoice& choice() const { return choice_; }
  void adopt(const EwaldChoice& choice);

  /// Whether the present choice is accurate enough for a box, and not far finer than it needs. Cheap for a box that it
  /// has seen.
  bool suits(const Box& box);

  /// How far a box can be deformed with no change in what `suits` says. An orthogonal one must stay so.
  ListLimits limits_on(const Box& box) const;

  /// The cells along each axis in which the local density is measured.
  Int3 density_cells(const Box& box) const;

  /// Takes the count of atoms in each of the `density_cells`. Returns whether the local density has risen so much that
  /// `suits` must be asked again.
  bool note_density(const Box& actual, std::span<const Index> counts);

  /// A new choice, with room for the box to grow. Throws `SimulationError` if no grid is fine enough.
  EwaldChoice choose_anew(const Box& box) const;

 private:
  /// The orthogonal, periodic box in which a grid is at least as coarse as in this one. Errors are estimated in that.
  Box equivalent_of(const Box& box) const;

  /// The logarithmic strain of each side since the start, in whole steps and rounded up.
  Int3 log_strains_of(const Box& box) const;
  Box box_of(const Int3& strains) const;
  double density_factor(const Box& box) const;
  Ewald choose(const Box& box) const;
  double error_in(const Box& box) const;

  EwaldCosts costs_;
  Xyz span_;
  Box first_box_;  ///< The `equivalent_of` the case's.
  double cutoff_;
  double accuracy_;
  double local_density_ratio_;  ///< The local density over the box's mean, at the start.
  double atoms_;
  double squares_ = 0;        ///< The sum of the squared charges.
  double fourth_powers_ = 0;  ///< The sum of the charges' fourth powers.
  EwaldChoice choice_{};
  std::map<Int3, bool> is_suited_;  ///< The answers of `suits` so far, by the box's strains.
};

}  // namespace a2::md
