// The choice of PME's parameters, and the layout of its grid over the ranks.
#include "solver/md/pme/ewald.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "base/errors.hpp"
#include "solver/md/cost/pme_workload.hpp"
#include "solver/md/domain/domain.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

md::Box box_of(const Xyz& length) { return {{}, length, {true, true, true}}; }

md::Ewald for_water(const Xyz& length, double accuracy, double cutoff = 10) {
  const double atoms = 0.1 * box_of(length).volume();
  return md::choose_ewald(box_of(length), atoms, 0.3592 * atoms, cutoff, accuracy);
}

TEST(EwaldChoice, UsesMostOfTheErrorThatItIsAllowedOnSizesThatTransformQuickly) {
  Dice dice(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<double> length = dice.reals(3, 20, 400);
    const double accuracy = std::pow(10, dice.reals(1, -9, -3)[0]);
    const md::Ewald ewald = for_water({length[0], length[1], length[2]}, accuracy);
    EXPECT_LT(ewald.error, accuracy);
    EXPECT_GT(ewald.error, 0.48 * accuracy);
    for (const int points : ewald.points) EXPECT_EQ(Index{8192} * 6561 * 3125 * 7 % points, 0) << points;
  }
}

TEST(EwaldChoice, AGpuSpreadsOnFewerPointsOfAFinerGridForTheSameAccuracy) {
  const auto choice = [](md::EwaldCosts costs) {
    return md::choose_ewald(box_of({100, 100, 100}), 1e5, 35920, 10, 1e-6, std::nullopt, costs);
  };
  const md::Ewald on_cpu = choice(md::EwaldCosts::of_cpu);
  const md::Ewald on_gpu = choice(md::EwaldCosts::of_gpu);
  EXPECT_LT(on_gpu.order, on_cpu.order);
  EXPECT_GT(on_gpu.points, on_cpu.points);
  EXPECT_EQ(on_gpu.splitting, on_cpu.splitting);
  EXPECT_LT(on_gpu.error, 1e-6);
}

TEST(EwaldChoice, DoesNotDependOnTheUnitOfLength) {
  const md::Ewald in_angstroms = md::choose_ewald(box_of({30, 40, 90}), 9000, 3000, 10, 1e-5);
  const md::Ewald in_nanometres = md::choose_ewald(box_of({3, 4, 9}), 9000, 3000, 1, 1e-3);
  EXPECT_EQ(in_nanometres.points, in_angstroms.points);
  EXPECT_EQ(in_nanometres.order, in_angstroms.order);
  EXPECT_NEAR(in_nanometres.splitting, 10 * in_angstroms.splitting, 1e-6);
}

TEST(EwaldChoice, AllowsForAFewStrongChargesAmongNeutralAtoms) {
  const auto with = [](std::optional<double> fourth_powers) {
    return md::choose_ewald(box_of({60, 60, 60}), 20000, 20, 10, 1e-7, fourth_powers);
  };
  const md::Ewald ions = with(20);
  const md::Ewald alike = with(std::nullopt);
  EXPECT_GT(std::pair(ions.order, ions.points), std::pair(alike.order, alike.points));
}

TEST(EwaldChoice, CopesWithNoChargeAndRefusesTheImpossible) {
  const md::Ewald ewald = md::choose_ewald(box_of({30, 30, 30}), 100, 0, 10, 1e-5);
  EXPECT_EQ(ewald.error, 0);
  EXPECT_GT(ewald.splitting, 0);
  EXPECT_THROW(for_water({30, 30, 1e5}, 1e-5), InputError);
  EXPECT_THROW(for_water({30, 30, 30}, 1e-40), InputError);
}

TEST(PmeLayout, SlabsHaveEachPlaneOfEachLocalGridOnce) {
  Dice dice(2);
  for (int trial = 0; trial < 200; ++trial) {
    const md::Ewald ewald{1, {8, 8, dice.between(4, 40)}, dice.between(4, 12), 0};
    const md::Bricks bricks{box_of({10, 10, 10}), {1, 1, dice.between(1, 9)}};
    const md::LocalGrids grids(ewald, bricks, dice.reals(1, 0, 12)[0]);
    const md::PmeSlabs slabs{ewald.points, {1, dice.between(2, 12)}};
    std::vector<int> copies(Index{bricks.counts[2]} * grids.size(2));
    for (int rank = 0; rank < 13; ++rank) {
      for (const auto& [brick, in_local_grid, planes] : grids.segments(2, slabs.planes(rank))) {
        EXPECT_EQ((grids.axes({0, 0, brick})[2].first + in_local_grid - planes.begin) % ewald.points[2], 0);
        for (int n = 0; n < planes.size(); ++n) ++copies.at(brick * grids.size(2) + in_local_grid + n);
      }
    }
    EXPECT_THAT(copies, testing::Each(1));
  }
}

TEST(PmeWorkload, OnlyLocalGridsCrossBetweenNodes) {
  const Xyz length{200, 200, 200};
  const md::PmePlan pme{for_water(length, 1e-5), {box_of(length), md::choose_bricks(16, length)}, 1, true};
  method::Workload workload;
  md::add_pme_transfers(pme, {16, 8}, {.times = 1, .hiding_share = 0}, workload);
  double bytes = 0;
  for (const method::Transfer& transfer : workload.transfers)
    bytes += transfer.times * std::reduce(transfer.over_network.begin(), transfer.over_network.end());
  const double local_grid = sizeof(float) * md::LocalGrids(pme.ewald, pme.bricks, pme.margin).values();
  EXPECT_EQ(bytes, 2 * 8 * local_grid);
}

}  // namespace
}  // namespace a2::test
