// Dynamic pruning of a neighbour list (Pall and others, J. Chem. Phys. 153, 134110, 2020): a pass that sorts each
// cluster's entries into their `Layers`, so that the pair kernels skip those that cannot come within the cutoff soon.
#pragma once

#include <limits>

#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/neighbours/pair_list.hpp"
#include "kernels/md/pair/pair_math.hpp"

namespace a2::md {

template <class Real, class List = PairList>
struct Pruning {
  PackedCoordinates<Real> packed;
  List list;
  Real core, inner, outer;  ///< The layers' ranges, in the units of the packed coordinates.
  bool is_first;            ///< Only a list's first pruning fixes the core, and drops what is beyond the outer range.
  const DisplacementCheck* displacement;
};

/// The distance from a point p to the nearest atom a of a cluster, by |a - p|^2 = a.a - 2 a.p + p.p.
template <class Real>
class DistanceToCluster {
 public:
  A2_FORMULA explicit DistanceToCluster(const ClusterOffsets<Real>& atoms) {
    constexpr Real less_rounding = 1 - 16 * std::numeric_limits<Real>::epsilon();  // So that no pair seems too far.
    A2_UNROLLED
    for (int i = 1; i < cluster_size; ++i) {
      auto [x, y, z] = atoms[i];
      forms_[i - 1] = {-2 * x, -2 * y, -2 * z, (x * x + y * y + z * z) * less_rounding};
    }
  }

  /// The squared distance of a point, given its offset to the cluster's first atom.
  template <class V>
  A2_FORMULA V squared(const std::array<V, 3>& offset) const {
    auto [x, y, z] = offset;
    V least = Real{0};  // The first atom is the origin.
    A2_UNROLLED
    for (int i = 0; i < cluster_size - 1; ++i)
      least = smaller(least, forms_[i].constant + x * forms_[i].x + y * forms_[i].y + z * forms_[i].z);
    return least + x * x + y * y + z * z;
  }

 private:
  /// The linear function a.a - 2 a.p of the point.
  struct LinearForm {
    Real x, y, z, constant;
  };

  std::array<LinearForm, cluster_size - 1> forms_;
};

template <class Real>
void prune_on_cpu(const Pruning<Real>& pruning);

}  // namespace a2::md
