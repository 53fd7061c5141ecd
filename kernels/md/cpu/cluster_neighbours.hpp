// How a CPU reads a cluster's neighbour list. A vector holds the atoms of as many listed clusters as fit, as offsets to
// the first atom of the cluster at hand, and is paired with that cluster's four atoms in turn.
#pragma once

#include <utility>

#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/cpu/transposition.hpp"
#include "kernels/md/neighbours/pair_list.hpp"

namespace a2::md {

/// A vector of neighbours.
template <class V>
struct NeighbourLanes {
  std::array<V, 3> offset;  ///< The vector from each to the atom that serves as the origin.
  V type;
  V scalar;  ///< Each one's charge or embedding slope, if those were loaded.
};

/// A vector of packed coordinates or types, as real numbers.
template <class Real>
A2_FORMULA Lanes<Real> as_lanes(auto coordinates) {
  if constexpr (std::is_same_v<Real, float>) {
    return simd::ConvertTo(typename Lanes<Real>::Tag(), coordinates);
  } else {
    return coordinates;
  }
}

/// Turns the columns of a vector of packed atoms into offsets, as `PackedCoordinates::offset` does for one.
template <class Real>
A2_FORMULA NeighbourLanes<Lanes<Real>> offsets_to(const PackedAtom<Real>& origin, Real unit, const auto& columns) {
  using V = Lanes<Real>;
  const simd::Rebind<Coordinate<Real>, typename V::Tag> tag;
  const auto length = [&](int axis, Coordinate<Real> to) {
    return (as_lanes<Real>(simd::Sub(simd::Set(tag, to), columns[axis])) * unit).computed_here();
  };
  return {{length(0, origin.x), length(1, origin.y), length(2, origin.z)}, as_lanes<Real>(columns[3]), {}};
}

/// A cluster, and the atoms of its list. A vector starts at the list's n-th atom, in the order of `Transposition`.
template <class Real>
class ClusterNeighbours {
  using V = Lanes<Real>;
  using Order = Transposition<Real>;

 public:
  A2_FORMULA ClusterNeighbours(const PackedCoordinates<Real>& packed, Index cluster, const int* list)
      : packed_(packed),
        origin_(packed.records[cluster * cluster_size]),
        atoms_(packed.offsets_in(cluster)),
        list_(list) {}

  A2_FORMULA const ClusterOffsets<Real>& atoms() const { return atoms_; }

  /// The vector of neighbours from the n-th on, without their scalars.
  A2_FORMULA NeighbourLanes<V> load(int n) const {
    auto columns = Order::load([&](int part) { return &packed_.records->x + start_of(n, part); });
    return offsets_to(origin_, static_cast<Real>(packed_.unit), columns);
  }

  /// The same vector with its scalars, from an array by packed index.
  A2_FORMULA NeighbourLanes<V> load(int n, const Real* scalars) const {
    constexpr int per_block = 16 / sizeof(Real);
    NeighbourLanes<V> loaded = load(n);
    loaded.scalar = Order::arrange(
        load_blocks(typename V::Tag(), [&](int block) { return scalars + packed_index(n, block * per_block); }));
    return loaded;
  }

  /// The vectors from the neighbours to the cluster's atom i.
  A2_FORMULA std::array<V, 3> separation(int i, const NeighbourLanes<V>& from) const {
    return separation_in(atoms_, i, from.offset);
  }

  /// Adds three values to each neighbour's row of a table with four columns.
  A2_FORMULA void add(int n, const std::array<V, 3>& values, Real* table) const {
    Order::add({values[0].raw, values[1].raw, values[2].raw, values[2].raw},
               [&](int part) { return table + start_of(n, part); });
  }

  /// The packed index of the neighbour that is `ahead` of the n-th, within one vector.
  A2_FORMULA Index packed_index(int n, int ahead) const {
    const unsigned entry = static_cast<unsigned>(n) / cluster_size;
    const int within = V::count < cluster_size ? n % cluster_size : 0;
    return Index{(list_ + entry)[ahead / cluster_size]} * cluster_size + within + ahead % cluster_size;
  }

 private:
  /// Where a quarter of a vector's rows start, in a table with four columns.
  A2_FORMULA Index start_of(int n, int part) const {
    return 4 * packed_index(n, part * V::count / 4) + part * V::count % 4;
  }

  const PackedCoordinates<Real>& packed_;
  PackedAtom<Real> origin_;
  ClusterOffsets<Real> atoms_;
  const int* list_;
};

/// Calls `visit(n, load(n), has_exclusions)` for each vector of an inner list. `has_exclusions` is a constant. Each
/// vector is loaded an iteration ahead, since its latency is nearly that of an evaluator.
template <class Real, class Load, class Visit>
A2_FORMULA void for_each_vector(Layers counts, const Load& load, const Visit& visit) {
  constexpr int lanes = Lanes<Real>::count;
  int n = 0;
  auto next = load(0);
  const auto advance = [&]() __attribute__((always_inline)) { return std::exchange(next, load(n + lanes)); };
  for (; n < counts.masked * cluster_size; n += lanes) visit(n, advance(), std::true_type());
  for (; n < counts.inner * cluster_size; n += lanes) visit(n, advance(), std::false_type());
}

template <class V>
A2_FORMULA V squared(const std::array<V, 3>& d) {
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

}  // namespace a2::md
