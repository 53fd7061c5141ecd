#include "solver/md/case/system/cleavage.hpp"

namespace a2::md {
namespace {

struct Gap {
  double middle;
  double width;
  Index atoms_before;
};

/// The first gap that is nearly the widest of those that begin within `reach`. The depths must rise from a face.
Gap first_wide_gap(const std::vector<double>& depths, double reach) {
  std::vector<Gap> gaps;
  for (Index n = 1; n < std::ssize(depths) && depths[n - 1] < reach; ++n)
    gaps.push_back({(depths[n - 1] + depths[n]) / 2, depths[n] - depths[n - 1], n});
  if (gaps.empty()) return {};
  const double widest = std::ranges::max(gaps, {}, &Gap::width).width;
  return *std::ranges::find_if(gaps, [&](const Gap& gap) { return gap.width >= 0.8 * widest; });
}

}  // namespace

void cleave_between_planes(System& system, int axis) {
  io::SystemModel& cell = system.cell;
  Periodicity periodic = system.periodic;
  periodic[axis] = true;
  const Box box{cell.box.low, cell.box.high - cell.box.low, periodic, cell.box.tilt};
  const double length = box.length(axis);
  std::vector<double> heights;
  for (Index n = 0; n < std::ssize(cell.atoms); ++n) {
    if (!cell.has_terms() || system.bonding.first_in_molecule[n] == n)
      heights.push_back(box.height(axis, cell.atoms[n].position));
  }
  std::ranges::sort(heights);
  std::vector<double> depths(heights.size());
  std::ranges::transform(heights, depths.rbegin(), [&](double height) { return length - height; });

  const auto count = static_cast<double>(heights.size());
  const double spacing = std::cbrt(box.volume() / count);
  const Gap above = first_wide_gap(heights, spacing);
  const Gap below = first_wide_gap(depths, spacing);
  const bool has_planes = std::min(above.width, below.width) > 0.2 * spacing;
  const bool is_within_plane = heights.front() + depths.front() < above.width / 4;
  // A box that only fits around a slab has a whole plane at each face.
  const auto atoms_near = static_cast<double>(above.atoms_before + below.atoms_before);
  const double depth_near = above.middle + below.middle;
  const bool is_one_plane = atoms_near * (length - depth_near) <= 1.5 * (count - atoms_near) * depth_near;

  if (!has_planes || !is_within_plane || !is_one_plane) return;

  Xyz fractions{};
  fractions[axis] = -below.middle / length;
  cell.box.low = cell.box.low + box.separation(fractions);
  cell.box.high = cell.box.high + box.separation(fractions);
  const Box moved{cell.box.low, box.lengths(), periodic, box.tilt()};
  for (io::AtomRecord& atom : cell.atoms) moved.wrap(atom.position, atom.image);
}

}  // namespace a2::md
