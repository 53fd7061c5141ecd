#include "solver/md/domain/load_profile.hpp"

#include <algorithm>
#include <numeric>

namespace a2::md {

LoadProfile::LoadProfile(const BalancingProblem& problem) : box_(problem.box) {
  std::vector<Index> loads(Index{3} * layers);
  for (LoadSample sample : problem.samples) {
    Int3 unused{};
    box_.wrap(sample.position, unused);
    for (int axis = 0; axis < 3; ++axis) {
      const int layer = clamp_to(floor_to_int(box_.fraction(axis, sample.position) * layers), layers);
      loads[axis * layers + layer] += sample.load;
    }
  }
  loads = problem.sum_over_ranks(std::move(loads));
  for (int axis = 0; axis < 3; ++axis) {
    const auto first = loads.begin() + Index{axis} * layers;
    below_[axis].resize(layers + 1);
    std::partial_sum(first, first + layers, below_[axis].begin() + 1);
  }
  constexpr Index least_load = 100;  // A few atoms leave gaps by chance, and cost nothing either way.
  for (int axis = 0; axis < 3; ++axis) {
    if (box_.is_periodic(axis) && box_.width(axis) > 4 * problem.ghost_range && total() >= least_load)
      gaps_[axis] = wide_gap(axis);
  }
}

Index LoadProfile::below(int axis, int face) const {
  if (!box_.is_periodic(axis)) return below_[axis][std::clamp(face, 0, layers)];
  const int periods = floor_to_int(static_cast<double>(face) / layers);
  return periods * total() + below_[axis][face - periods * layers];
}

Range LoadProfile::wide_gap(int axis) const {
  for (int begin = 0, face = 1; begin <= layers && face <= 2 * layers; ++face) {
    if (below(axis, face) == below(axis, face - 1)) continue;
    if (begin > 0 && face - 1 - begin >= layers / 2) return {begin, face - 1};
    begin = face;
  }
  return {};
}

/// An eighth of the gap on each side leaves the atoms room to drift.
bool LoadProfile::suits_boundary(int axis, int face) const {
  const Range gap = gaps_[axis];
  const Range middle{gap.begin + gap.size() / 8, gap.end - gap.size() / 8};
  return gap.empty() || middle.contains((face + layers) % layers) || middle.contains((face + layers) % layers + layers);
}

bool LoadProfile::keeps_atoms_whole(const Bricks& bricks) const {
  const auto along = [&](int axis) { return suits_boundary(axis, static_cast<int>(bricks.face(axis, 0, layers))); };
  return along(0) && along(1) && along(2);
}

/// The face, within a box length of `first`, that has most nearly this load between the two. In empty space it is the
/// middle one, where a cut makes fewest ghosts.
int LoadProfile::nearest_face(int axis, int first, double load) const {
  const auto between = [&](int face) { return static_cast<double>(below(axis, face) - below(axis, first)); };
  const auto first_with = [&](double least) {
    int face = first;
    for (int step = layers / 2; step > 0; step /= 2) face += between(face + step) < least ? step : 0;
    return between(face) < least ? face + 1 : face;
  };
  const int over = first_with(load);
  const double nearest = between(over) + between(over - 1) < 2 * load ? between(over) : between(over - 1);
  return (first_with(nearest) + first_with(nearest + 1)) / 2;
}

BrickLayout LoadProfile::balanced(const Int3& counts) const {
  BrickLayout layout{counts};
  const auto cut_at = [&](int face) { layout.cuts.push_back(static_cast<double>(face) / layers); };
  for (int axis = 0; axis < 3; ++axis) {
    // Atoms that do not cross the box's own boundary stay in that image, and so keep their last bits.
    const auto middle_of_gap = static_cast<int>((gaps_[axis].begin + gaps_[axis].end) / 2 - layers);
    const int first = suits_boundary(axis, 0) ? 0 : middle_of_gap;
    cut_at(first);
    for (int cut = 1, face = first; cut < counts[axis]; ++cut) {
      const int best = nearest_face(axis, first, static_cast<double>(total()) * cut / counts[axis]);
      face = std::clamp(best, face + 1, first + layers - (counts[axis] - cut));
      cut_at(face);
    }
    cut_at(first + layers);
  }
  return layout;
}

double LoadProfile::share_near_cuts(const Bricks& bricks, double range) const {
  Index near = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int reach = static_cast<int>(std::ceil(range / box_.width(axis) * layers));
    for (int cut = box_.is_periodic(axis) ? 0 : 1; cut < bricks.counts[axis]; ++cut) {
      const auto face = static_cast<int>(bricks.face(axis, cut, layers));
      near += below(axis, face + reach) - below(axis, face - reach);
    }
  }
  return static_cast<double>(near) / static_cast<double>(total());
}

}  // namespace a2::md
