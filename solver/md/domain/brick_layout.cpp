#include "solver/md/domain/brick_layout.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "solver/md/domain/load_profile.hpp"

namespace a2::md {
namespace {

/// All grids of so many bricks. Those with cuts across z come first, and so win ties: z is slowest in the order of
/// ranks, so a node's bricks then stay together.
std::vector<Int3> grids_of(int bricks) {
  std::vector<Int3> grids;
  for (int x = 1; x <= bricks; ++x) {
    for (int y = 1; x * y <= bricks; ++y) {
      if (bricks % (x * y) == 0) grids.push_back({x, y, bricks / (x * y)});
    }
  }
  return grids;
}

/// The imbalance that each layout would have.
std::vector<double> imbalances_of(const std::vector<BrickLayout>& layouts, const BalancingProblem& problem) {
  const std::size_t ranks = layouts.front().size();
  std::vector<Index> loads(layouts.size() * ranks);
  for (std::size_t n = 0; n < layouts.size(); ++n) {
    const Bricks bricks = layouts[n].in(problem.box);
    const Box frame = bricks.frame();
    for (LoadSample sample : problem.samples) {
      Int3 unused{};
      frame.wrap(sample.position, unused);
      loads[n * ranks + bricks.owner_of(sample.position)] += sample.load;
    }
  }
  loads = problem.sum_over_ranks(std::move(loads));
  std::vector<double> imbalances(layouts.size());
  for (std::size_t n = 0; n < layouts.size(); ++n)
    imbalances[n] = imbalance_of(std::span(loads).subspan(n * ranks, ranks));
  return imbalances;
}

}  // namespace

Int3 choose_bricks(int ranks, const Xyz& lengths) {
  const auto surface = [&](const Int3& cuts) {
    return cuts[0] / lengths[0] + cuts[1] / lengths[1] + cuts[2] / lengths[2];
  };
  Int3 best{1, 1, ranks};
  for (const Int3& grid : grids_of(ranks)) {
    if (surface(grid) < surface(best) * (1 - 1e-9)) best = grid;
  }
  return best;
}

Bricks BrickLayout::in(const Box& box, const double* copy_of_cuts) const {
  if (cuts.empty()) return {box, counts};
  const double* const along_y = copy_of_cuts + counts[0] + 1;
  return {box, counts, {copy_of_cuts, along_y, along_y + counts[1] + 1}};
}

bool BrickLayout::is_valid() const {
  if (std::ranges::min(counts) < 1) return false;
  if (cuts.empty()) return true;
  if (std::ssize(cuts) != Index{counts[0]} + counts[1] + counts[2] + 3) return false;
  auto cut = cuts.begin();
  for (const int count : counts) {
    if (std::abs(cut[0]) >= 1 || cut[count] != cut[0] + 1) return false;
    for (int layer = 0; layer < count; ++layer) {
      if (!(cut[layer] < cut[layer + 1])) return false;
    }
    cut += count + 1;
  }
  return true;
}

double imbalance_of(std::span<const Index> loads) {
  const Index total = std::reduce(loads.begin(), loads.end());
  return total > 0 ? static_cast<double>(std::ranges::max(loads) * std::ssize(loads)) / static_cast<double>(total) : 1;
}

double tolerated_imbalance(double atoms, int ranks) { return 1 + std::max(0.1, 3 / std::sqrt(atoms / ranks)); }

BrickLayout balance_bricks(const BrickLayout& present, const BalancingProblem& problem) {
  constexpr double cost_near_a_cut = 0.25;  // A fifth of such an atom's pairs span the cut, and it travels as a ghost.
  constexpr double least_gain = 0.03;       // Less may be the samples' noise.
  const LoadProfile profile(problem);
  std::vector<BrickLayout> layouts{{choose_bricks(present.size(), problem.box.lengths())}, present};
  for (const Int3& counts : grids_of(present.size())) layouts.push_back(profile.balanced(counts));
  std::vector<double> costs = imbalances_of(layouts, problem);
  const auto keeps_whole = [&](std::size_t n) { return profile.keeps_atoms_whole(layouts[n].in(problem.box)); };
  if (costs.front() <= problem.tolerance && keeps_whole(0)) return layouts.front();

  for (std::size_t n = 0; n < layouts.size(); ++n) {
    costs[n] += cost_near_a_cut * profile.share_near_cuts(layouts[n].in(problem.box), problem.ghost_range);
    if (!keeps_whole(n)) costs[n] = std::numeric_limits<double>::infinity();
  }
  const auto best = std::ranges::min_element(costs);
  return *best < (1 - least_gain) * costs[1] ? layouts[best - costs.begin()] : present;
}

}  // namespace a2::md
