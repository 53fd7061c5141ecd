// The histogram of pair distances, from which the radial distribution function g(r) follows.
#pragma once

#include "kernels/device/atomic.hpp"
#include "kernels/device/device.hpp"
#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/neighbours/atom_list.hpp"

namespace a2::md {

/// Counts of ordered pairs, by the types of the two atoms and their distance.
struct PairHistogram {
  Index* counts;  ///< The counts, as [first atom's row][second atom's row][bin].
  int types;      ///< The number of rows. With 1, all types are counted together.
  int bins;
  double range;
  const int* rows;  ///< The row of each atom type.

  static constexpr int beyond = -1;

  /// The bin of a pair with this separation, or `beyond`.
  template <class Real>
  A2_FORMULA int bin_of(const std::array<Real, 3>& separation) const {
    auto [x, y, z] = separation;
    const double r2 = x * x + y * y + z * z;
    return r2 < range * range ? clamp_to(static_cast<int>(std::sqrt(r2) / range * bins), bins) : beyond;
  }

  /// Where an ordered pair is counted.
  template <class Real>
  A2_FORMULA Index place_of(const PackedAtom<Real>& from, const PackedAtom<Real>& to, int bin) const {
    const Index pair = types > 1 ? rows[static_cast<int>(from.type)] * types + rows[static_cast<int>(to.type)] : 0;
    return pair * bins + bin;
  }
};

/// Adds a CPU's pairs to a histogram, as a functor for each atom. Excluded pairs are left out.
template <class Real>
struct CountPairs {
  PackedCoordinates<Real> packed;
  PairList list;
  PairHistogram histogram;

  A2_FORMULA void operator()(Index atom) const {
    const PackedAtom<Real> own = packed.records[atom];
    list.for_each_neighbour(atom, [&](Index other, Listing listing) {
      const PackedAtom<Real>& neighbour = packed.records[other];
      const int bin = histogram.bin_of(packed.offset(neighbour, own));
      if (listing.is_excluded || bin == PairHistogram::beyond) return;
      atomic_increment(histogram.counts + histogram.place_of(own, neighbour, bin));
      if (listing.is_listed_once) atomic_increment(histogram.counts + histogram.place_of(neighbour, own, bin));
    });
  }
};

/// Queues the same for a GPU's list.
template <class Real>
void count_pairs_on_gpu(Device& gpu, const PackedCoordinates<Real>& packed, const AtomList& list,
                        const PairHistogram& histogram);

}  // namespace a2::md
