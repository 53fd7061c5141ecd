// The box and the atoms of a system on the host, as they are read from files and written to them.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "base/range.hpp"
#include "base/xyz.hpp"

namespace a2::io {

/// A box as LAMMPS gives it. From `low`, its edges are (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz), with l = high - low.
struct BoxRecord {
  Xyz low{};
  Xyz high{};
  Xyz tilt{};  ///< xy, xz and yz.
};

struct AtomRecord {
  Index id = 0;
  int type = 1;                ///< The atom's type, from 1.
  std::array<int, 3> image{};  ///< The unwrapped position is `position` plus this many box lengths.
  Xyz position{};
  Xyz velocity{};
};

/// The molecule id and the charge of the atom with a given index, in the order of ids. A function is empty if the
/// system's atoms lack that property.
struct AtomLabels {
  std::function<Index(Index)> molecule;
  std::function<double(Index)> charge;
};

/// The index of the atom with this id, if there is one. `atoms` must be by rising id, and not empty.
inline std::optional<Index> index_of_id(std::span<const AtomRecord> atoms, Index id) {
  const Index without_gaps = id - atoms.front().id;
  if (Range{0, std::ssize(atoms)}.contains(without_gaps) && atoms[without_gaps].id == id) return without_gaps;
  const auto found = std::partition_point(atoms.begin(), atoms.end(), [&](const AtomRecord& a) { return a.id < id; });
  return found != atoms.end() && found->id == id ? std::optional(found - atoms.begin()) : std::nullopt;
}

}  // namespace a2::io
