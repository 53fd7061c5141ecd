// The passes over a rank's atoms that sort them and find their images, once they have migrated. A launch costs a GPU
// more than a pass over a few thousand atoms, so each pass does all that it can.
#pragma once

#include "kernels/md/atoms/bins.hpp"
#include "kernels/md/atoms/images.hpp"
#include "kernels/md/atoms/migration.hpp"

namespace a2::md {

/// Counts the `MigratedAtoms` by bin, and their images by rank.
struct CountAtomsAndImages {
  Sorting<MigratedAtoms> sort;
  ImageFinder finder;
  RankSlots slots;
  bool wraps;  ///< A lone rank has no migration to wrap its atoms.

  A2_FORMULA void operator()(Index n) const {
    if (wraps && !finder.is_clear(sort.source.position(n))) wrap_atom(sort.source.atoms, finder.bricks.frame(), n);
    if (!sort.count(n)) return;
    const int self = finder.bricks.size();
    int own = 0;  // A lone GPU's images would all queue at one counter, so an atom counts its own together.
    finder.for_each_image(static_cast<int>(n), sort.source.position(n), [&](int rank, Image /*image*/) {
      if (rank == self) {
        ++own;
      } else {
        slots.count(rank);
      }
    });
    if (own > 0) slots.count(self, own);
  }
};

/// Copies all columns of each of the `MigratedAtoms` to its place in sorted order.
struct SortAtoms {
  Sorting<MigratedAtoms> sort;
  ColumnArrays sorted;

  A2_FORMULA void operator()(Index n) const {
    if (sort.bins[n] < 0) return;
    const int place = sort.place_of(n);
    const Index arrival = n - sort.source.atoms.count;
    const auto copy = [&](auto member, const auto* from, auto* to) {
      if (to != nullptr) to[place] = arrival < 0 ? from[n] : sort.source.arrivals[arrival].*member;
    };
    for_each_column(copy, sort.source.atoms.columns, sorted);
  }
};

/// Notes each sorted atom's state for the displacement check and for replays, lists its images, and packs those that
/// other ranks need.
struct ListAtomsAndImages {
  Atoms atoms;
  Xyz* listed_velocities;
  ImageFinder finder;
  RankSlots slots;
  Image* images;
  Ghost* outbox;

  A2_FORMULA void operator()(Index item) const {
    const Index n = atoms.count - 1 - item;  // Slots are taken from the last, and a CPU reads rising images faster.
    const Xyz position = atoms.position(n);
    const Xyz velocity = atoms.velocity(n);
    atoms.listed_positions[n] = position;
    listed_velocities[n] = velocity;
    const int self = finder.bricks.size();
    int own = 0;
    finder.for_each_image(static_cast<int>(n), position, [&](int rank, Image image) {
      if (rank == self) {
        ++own;
        return;
      }
      const Index slot = slots.take(rank);
      images[slot] = image;
      outbox[slot] = {image.position(atoms, finder.bricks.box), label_of(atoms.identity(n))};
    });
    if (own == 0) return;
    Image* next = images + slots.take(self, own);
    finder.for_each_image(static_cast<int>(n), position, [&](int rank, Image image) {
      if (rank == self) *next++ = image;
    });
  }
};

}  // namespace a2::md
