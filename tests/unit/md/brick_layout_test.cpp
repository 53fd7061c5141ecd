// Properties of the cuts between bricks, and of bins that are fitted to their atoms.
#include "solver/md/domain/brick_layout.hpp"

#include <gmock/gmock.h>

#include "solver/md/domain/fitted_bins.hpp"
#include "solver/md/pme/pme_layout.hpp"
#include "tests/support/uneven_systems.hpp"

namespace a2::test {
namespace {

md::BrickLayout balanced(const UnevenSystem& system, const md::BrickLayout& present) {
  std::vector<md::LoadSample> samples;
  samples.reserve(system.positions.size());
  for (const Xyz& position : system.positions) samples.push_back({position, 1});
  const double tolerance = md::tolerated_imbalance(static_cast<double>(samples.size()), present.size());
  return md::balance_bricks(present, {system.box, 2.8, tolerance, samples, [](std::vector<Index> own) { return own; }});
}

md::BrickLayout equal_bricks(const UnevenSystem& system, int ranks) {
  return {md::choose_bricks(ranks, system.box.lengths())};
}

double imbalance_in(const UnevenSystem& system, const md::BrickLayout& layout) {
  std::vector<Index> atoms(layout.size());
  const md::Bricks bricks = layout.in(system.box);
  for (const Xyz& position : system.positions) ++atoms.at(bricks.owner_of(wrapped_for(bricks, position)));
  return md::imbalance_of(atoms);
}

TEST(BrickLayouts, AnEvenSystemKeepsEqualBricksAndReturnsToThem) {
  Dice dice(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<double> size = dice.reals(3, 10, 40);
    const UnevenSystem gas = UnevenSystem({size[0], size[1], size[2]}).with_vapour(dice.between(100, 20000));
    const int ranks = dice.between(2, 12);
    const md::BrickLayout equal = equal_bricks(gas, ranks);
    EXPECT_EQ(balanced(gas, equal), equal);
    const UnevenSystem droplet = UnevenSystem(gas.box.lengths()).with_block({7, 7, 7}, {0.2, 0.2, 0.2});
    EXPECT_EQ(balanced(gas, balanced(droplet, equal)), equal);
  }
}

TEST(BrickLayouts, DropletsAndSlabsAreSharedEvenlyAndThenLeftAlone) {
  for (const auto& [name, system] : mostly_empty_boxes(24, 5)) {
    for (const int ranks : {2, 3, 8, 12}) {
      const md::BrickLayout layout = balanced(system, equal_bricks(system, ranks));
      EXPECT_TRUE(layout.is_valid());
      EXPECT_EQ(layout.size(), ranks);
      EXPECT_LE(imbalance_in(system, layout), 1.1) << name << " on " << ranks;
      EXPECT_EQ(balanced(system, layout), layout) << name << " on " << ranks;
    }
  }
}

TEST(BrickLayouts, AFilmIsNotCutAlongItsPlane) {
  const UnevenSystem film = UnevenSystem({44, 44, 400}).with_block({40, 40, 4}, {0.5, 0.5, 0.3});
  EXPECT_THAT(balanced(film, equal_bricks(film, 16)).counts, testing::ElementsAre(4, 4, 1));
}

TEST(BrickLayouts, ADropletAcrossTheBoundaryIsWrappedIntoOnePiece) {
  Dice dice(4);
  for (int trial = 0; trial < 30; ++trial) {
    const std::vector<double> centre = dice.reals(3, -0.05, 0.05);
    const UnevenSystem droplet = UnevenSystem({50, 90, 900}).with_block({8, 8, 8}, {centre[0], centre[1], centre[2]});
    const md::BrickLayout layout = balanced(droplet, equal_bricks(droplet, dice.between(1, 8)));
    const md::Bricks bricks = layout.in(droplet.box);
    const Xyz first = wrapped_for(bricks, droplet.positions.front());
    const Xyz last = wrapped_for(bricks, droplet.positions.back());
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(last[axis] - first[axis], 7 * UnevenSystem::spacing, 0.11);
  }
}

TEST(BrickLayouts, CutsRiseEvenIfTheAtomsAreAllInOnePlace) {
  for (const double fraction : {0.0, 0.3, 0.999999}) {
    UnevenSystem point({1e6, 1e6, 1e6});
    point.with_block({5, 5, 5}, {fraction, fraction, fraction}).with_vapour(60);
    const md::BrickLayout layout = balanced(point, equal_bricks(point, 12));
    EXPECT_TRUE(layout.is_valid());
    EXPECT_LE(imbalance_in(point, layout), imbalance_in(point, equal_bricks(point, 12)));
  }
}

TEST(BrickLayouts, EachPointIsInItsOwnersBrickAndLocalGrid) {
  Dice dice(2);
  for (int trial = 0; trial < 50; ++trial) {
    const UnevenSystem gas = UnevenSystem({9, 20, 13}, {true, trial % 2 == 0, true}).with_vapour(100 + trial);
    const md::BrickLayout layout = random_layout(gas.box, dice.between(1, 40), dice);
    ASSERT_TRUE(layout.is_valid());
    const md::Bricks bricks = layout.in(gas.box);
    const md::LocalGrids grids({1, {12, 25, 16}, 5, 0}, bricks, 0);
    for (const Xyz& in_box : gas.positions) {
      const Xyz position = wrapped_for(bricks, in_box);
      const md::Int3 brick = bricks.brick_of(bricks.owner_of(position));
      for (int axis = 0; axis < 3; ++axis) {
        EXPECT_THAT(position[axis] - bricks.space_of(brick).low_corner()[axis],
                    testing::AllOf(testing::Ge(0), testing::Le(bricks.space_of(brick).length(axis))));
        EXPECT_LE(std::abs(grids.axes(brick)[axis].place<double>(gas.box, axis, position).offset), 0.5);
      }
      EXPECT_EQ(bricks.layer_at(0, position[0] - 2 * 9), brick[0] - 2 * layout.counts[0]);
    }
  }
}

TEST(BrickLayouts, ASampleStandsForEachItemOnce) {
  for (const Index items : {0, 1, 4096, 4097, 100003}) {
    const md::Sampling sampling = md::Sampling::of(items);
    Index covered = 0;
    for (Index n = 0; n < sampling.size(); covered += sampling.weight(n++))
      ASSERT_TRUE((Range{covered, covered + sampling.weight(n)}.contains(sampling.item(n))));
    EXPECT_EQ(covered, items);
  }
}

TEST(FittedBins, RiseSpanTheItemsAndKeepToTheirBudget) {
  Dice dice(3);
  for (int trial = 0; trial < 200; ++trial) {
    md::Occupancy occupancy{{{-5, 0, 7}, {300, 40, 1000}}, {}, std::pow(10, dice.reals(1, -6, 1)[0])};
    for (std::vector<Index>& layers : occupancy.in_layers) {
      layers.resize(dice.between(1, 200));
      for (int blob = 0; blob < 6; ++blob)
        layers[dice.between(0, static_cast<int>(layers.size()) - 1)] += 1 << (2 * blob);
    }
    const int most_bins = dice.between(1, 5000);
    const md::BinEdges edges = md::fit_bins(occupancy, most_bins);
    EXPECT_LE((edges[0].size() - 1) * (edges[1].size() - 1) * (edges[2].size() - 1), most_bins);
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_TRUE(std::ranges::is_sorted(edges[axis]));
      const std::vector<Index>& layers = occupancy.in_layers[axis];
      const double thickness = occupancy.region.size[axis] / static_cast<double>(layers.size());
      for (int layer = 0; layer < std::ssize(layers); ++layer) {
        const double low = occupancy.region.low[axis] + layer * thickness;
        const bool is_spanned = edges[axis].front() < low + 1e-9 && low + thickness - 1e-9 < edges[axis].back();
        EXPECT_TRUE(layers[layer] == 0 || is_spanned);
      }
    }
  }
}

}  // namespace
}  // namespace a2::test
