// The memory of a rank's atoms. A run allocates it on its device, and `plan` on a `MemoryTally`.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/md/atoms/atoms.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// The owner of an array with a T for each atom. Its memory has no type, so that a spare one can serve for another.
template <class T>
struct AtomArray {
  Buffer<std::byte> memory;
  bool is_kept = true;  ///< False for an array that the case does not need, which stays null.

  T* data() const { return reinterpret_cast<T*>(memory.data()); }

  void reserve(Allocator& allocator, std::string_view name, Index count) {
    if (is_kept) memory.reserve(allocator, name, count * Index{sizeof(T)});
  }
};

inline ColumnArrays arrays_of(const Columns<AtomArray>& owners) {
  ColumnArrays arrays{};
  for_each_column([](auto /*member*/, auto*& array, const auto& owner) { array = owner.data(); }, arrays, owners);
  return arrays;
}

/// The owners of the arrays that an `Atoms` points to. An array that has to grow loses its contents.
struct AtomArrays {
  explicit AtomArrays(const MdCase& md) {
    columns.origin.is_kept = spares.origin.is_kept = md.msd_every.has_value();
    columns.anchor.is_kept = spares.anchor.is_kept = md.keeps_anchors();
    columns.groups.is_kept = spares.groups.is_kept = !md.groups.empty();
    constraint_centres.is_kept = md.topology.constraints > 0;
  }

  void reserve(Allocator& allocator, Index count) {
    for_each_column([&](auto /*member*/, auto& column) { column.reserve(allocator, "the atoms", count); }, columns);
    reserve_spares(allocator, count);
    constraint_centres.reserve(allocator, "the constraint centres", count);
  }

  void reserve_spares(Allocator& allocator, Index count) {
    for_each_column([&](auto /*member*/, auto& spare) { spare.reserve(allocator, "the atoms", count); }, spares);
  }

  // Between two sorts, the spares hold what is filled anew when the neighbour lists are built.
  Xyz* listed_positions() const { return spares.position.data(); }
  Xyz* listed_velocities() const { return spares.velocity.data(); }
  Xyz* forces() const {
    static_assert(sizeof(Identity) >= sizeof(Xyz));
    return reinterpret_cast<Xyz*>(spares.identity.memory.data());
  }

  Columns<AtomArray> columns;
  Columns<AtomArray> spares;  ///< A sort copies all the columns here in one pass, and then the two sets change places.
  AtomArray<int> constraint_centres;
};

}  // namespace a2::md
