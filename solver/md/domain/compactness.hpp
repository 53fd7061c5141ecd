// Whether the atoms lie close enough together for mixed precision. Its coordinates are integers that span a rank's
// atoms, and floats that span a cluster, so neither may be too many cutoffs wide. Empty space around the atoms does not
// matter.
#pragma once

#include "kernels/md/atoms/bricks.hpp"
#include "kernels/md/atoms/clusters.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// The longest side, in cutoffs, over which the packed coordinates of mixed precision are fine enough.
inline constexpr double most_cutoffs_in_mixed_precision = 400;

/// Whether atoms that occupy this volume in all, and no more than `longest_side` on any rank, are compact.
inline bool is_compact(const MdCase& md, double longest_side, double volume) {
  const double cluster_width = std::cbrt(cluster_size * volume / md.system.size());
  return longest_side < most_cutoffs_in_mixed_precision * md.potential.cutoff &&
         cluster_width < 8 * md.potential.cutoff;
}

/// Whether a case's atoms would be compact if they filled so many equal bricks.
inline bool is_compact(const MdCase& md, const Int3& bricks) {
  const Box box = md.system.box();
  return is_compact(md, Bricks{box, bricks}.longest_side({}), box.volume());
}

}  // namespace a2::md
