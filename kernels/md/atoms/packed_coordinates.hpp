// Positions as the pair kernels read them: this rank's atoms, then its ghosts, each padded to whole clusters. A "packed
// index" is a place in that array, and for one of the rank's own atoms it equals the atom's number.
//
// In mixed precision a coordinate is a 32-bit integer that spans the brick and its ghosts. Differences of those are
// exact, and only the offset from a nearby atom is ever rounded to a float.
#pragma once

#include <type_traits>

#include "kernels/md/atoms/clusters.hpp"
#include "kernels/md/atoms/ghosts.hpp"
#include "kernels/md/integrate/controls.hpp"

namespace a2::md {

template <class Real>
using Coordinate = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, double>;

template <class Real>
struct alignas(16) PackedAtom {
  Coordinate<Real> x, y, z, type;
};

/// Atoms lie within this many units of the brick's centre, and padding three times as far out.
inline constexpr int coordinate_reach = 1 << 29;

/// Where the atoms, the ghosts and the padding lie among the packed indices.
struct PackedLayout {
  int atoms;
  int ghosts;

  A2_FORMULA static int clusters_for(int count) { return (count + cluster_size - 1) / cluster_size; }
  A2_FORMULA int local_clusters() const { return clusters_for(atoms); }

  /// A cluster of nothing but padding lies between the atoms and the ghosts.
  A2_FORMULA int empty_cluster() const { return local_clusters(); }
  A2_FORMULA int first_ghost() const { return (empty_cluster() + 1) * cluster_size; }
  A2_FORMULA int count() const { return first_ghost() + clusters_for(ghosts) * cluster_size; }
  A2_FORMULA bool is_occupied(Index index) const {
    return index < atoms || (index >= first_ghost() && index < first_ghost() + ghosts);
  }
};

/// The vector from each atom of a cluster to its first.
template <class Real>
using ClusterOffsets = std::array<std::array<Real, 3>, cluster_size>;

/// The vector from a neighbour to a cluster's atom i, given its `offset` to the cluster's first atom.
template <class Real, class V>
A2_FORMULA std::array<V, 3> separation_in(const ClusterOffsets<Real>& atoms, int i, const std::array<V, 3>& offset) {
  if (i == 0) return offset;
  return {offset[0] - atoms[i][0], offset[1] - atoms[i][1], offset[2] - atoms[i][2]};
}

template <class Real>
struct PackedCoordinates : PackedLayout {
  PackedAtom<Real>* records;
  double unit;        ///< The length that a coordinate counts.
  double per_length;  ///< 1 / unit
  Xyz centre;         ///< The brick's centre, in fractional coordinates.

  /// A view whose offsets count units, not lengths, which saves a product for each coordinate.
  A2_FORMULA PackedCoordinates unscaled() const { return {*this, records, 1, 1, centre}; }

  A2_FORMULA PackedAtom<Real> padding() const { return {3 * coordinate_reach, 0, 0, 0}; }

  A2_FORMULA Xyz centre_in(const Box& box) const { return box.position_at(centre); }

  /// A coordinate from whole units. An atom that has blown up may be anywhere.
  A2_FORMULA static Coordinate<Real> within_reach(double units) {
    constexpr double most = 2.0 * coordinate_reach;
    return static_cast<Coordinate<Real>>(std::is_same_v<Real, double> || std::fabs(units) < most ? units : most);
  }
  A2_FORMULA static Coordinate<Real> coordinate_of(double units) {
    return within_reach(std::is_same_v<Real, float> ? std::rint(units) : units);
  }

  /// Packs an atom or a ghost, given its position from the brick's centre.
  A2_FORMULA void place(Index index, const Xyz& from_centre, int type) const {
    const Xyz units = per_length * from_centre;
    records[index] = {coordinate_of(units[0]), coordinate_of(units[1]), coordinate_of(units[2]),
                      static_cast<Coordinate<Real>>(type)};
  }

  /// Packs an image of one of this rank's atoms, which must be packed already. Beyond empty space, it may be any
  /// distance from them all.
  A2_FORMULA void place(Index index, const Box& box, Image image) const {
    const Xyz shift = box.lattice_vector(image.shift(), per_length);
    const PackedAtom<Real> own = records[image.atom];
    const auto shifted = [&](Coordinate<Real> from, int axis) {
      return within_reach(from + (std::is_same_v<Real, float> ? std::trunc(shift[axis]) : shift[axis]));
    };
    records[index] = {shifted(own.x, 0), shifted(own.y, 1), shifted(own.z, 2), own.type};
  }

  /// The vector from `other` to `origin`. Padding is at most 2^31 units away, which still reads as far after wrapping
  /// around.
  A2_FORMULA std::array<Real, 3> offset(const PackedAtom<Real>& other, const PackedAtom<Real>& origin) const {
    using Wrapping = std::conditional_t<std::is_same_v<Real, float>, std::uint32_t, double>;
    const auto length = [&](Coordinate<Real> to, Coordinate<Real> from) {
      const auto units = static_cast<Coordinate<Real>>(static_cast<Wrapping>(to) - static_cast<Wrapping>(from));
      return static_cast<Real>(units) * static_cast<Real>(unit);
    };
    return {length(origin.x, other.x), length(origin.y, other.y), length(origin.z, other.z)};
  }

  /// The offsets within one of this rank's clusters. Its padding goes where it is far from all other padding too.
  A2_FORMULA ClusterOffsets<Real> offsets_in(Index cluster) const {
    const PackedAtom<Real>* const own = records + cluster * cluster_size;
    ClusterOffsets<Real> offsets{};
    A2_UNROLLED
    for (int i = 1; i < cluster_size; ++i) offsets[i] = offset(own[i], own[0]);
    if (cluster == atoms / cluster_size) {
      A2_UNROLLED
      for (int i = 1; i < cluster_size; ++i)
        offsets[i][1] = i < atoms % cluster_size ? offsets[i][1] : static_cast<Real>(4.0 * coordinate_reach * unit);
    }
    return offsets;
  }
};

/// Packs this rank's atoms and their padding: a functor for each packed index before the ghosts.
template <class Real>
struct PlaceAtoms {
  PackedCoordinates<Real> packed;
  Atoms atoms;
  const MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    if (n < atoms.count)
      return packed.place(n, atoms.position(n) - packed.centre_in(controls->extended.box), atoms.type(n));
    packed.records[n] = packed.padding();
  }
};

/// Packs the ghosts, in sorted order, and their padding: a functor for each packed index from the first ghost on.
template <class Real>
struct PlaceGhosts {
  PackedCoordinates<Real> packed;
  Ghosts ghosts;
  const int* order;
  const MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    if (controls->displacement.is_stale) return;
    const Index index = packed.first_ghost() + n;
    const Box& box = controls->extended.box;
    if (n >= packed.ghosts) {
      packed.records[index] = packed.padding();
    } else if (const int ghost = order[n]; ghost < ghosts.received) {
      packed.place(index, ghosts.inbox[ghost].position - packed.centre_in(box), ghosts.inbox[ghost].label.type);
    } else {
      packed.place(index, box, ghosts.image(ghost));
    }
  }
};

}  // namespace a2::md
