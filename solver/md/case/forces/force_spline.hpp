// A pair potential from a table's rows. Its force is a cubic spline through theirs, as in LAMMPS. Its energy is that
// force's integral, so the two agree however few digits the rows have.
#pragma once

#include <vector>

#include "io/lammps/potential_files.hpp"
#include "kernels/md/pair/splines.hpp"

namespace a2::md {

class ForceSpline {
 public:
  /// The table must outlive the spline.
  explicit ForceSpline(const io::PairTable& table);

  /// The energy and its slope. Outside the table, the nearest interval's cubic goes on.
  ValueAndSlope<double> operator()(double r) const;

  /// The outermost distance at which the table's own energy is not the work of its forces, if there is one.
  std::optional<double> outermost_disagreement() const;

 private:
  /// The work of the force from row n up to a distance, and the force there.
  ValueAndSlope<double> work_from(std::size_t n, double r) const;

  const io::PairTable& table_;
  std::vector<double> slopes_;  ///< The force's, at each row.
  std::vector<double> energies_;
};

}  // namespace a2::md
