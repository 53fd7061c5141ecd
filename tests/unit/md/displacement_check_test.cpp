// The Verlet criterion against two atoms that head straight for each other, which is the worst that a list can meet.
#include "kernels/md/neighbours/displacement_check.hpp"

#include <gtest/gtest.h>

#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

constexpr md::ListRanges ranges{.cutoff = 2.5, .skin = 0.8, .inner_skin = 0.2};
constexpr md::UpperTriangular unstretched{{1, 1, 1}, {}};

md::DisplacementCheck new_lists(int most_steps = 500) {
  return md::DisplacementCheck::of_new_lists({{}, {10, 10, 10}, {}}, ranges,
                                             {most_steps, {0.99, 0.99, 0.99}, {1, 1, 1}});
}

/// Checks one more move, of an atom that has gone `distance` in all.
void check_move(md::DisplacementCheck& check, double move, double distance, bool forecasts) {
  if (forecasts) check.forecast(ranges, unstretched);
  check.largest = {distance * distance, move * move};
  forecasts ? check.verify(ranges, unstretched) : check.decide(ranges, unstretched);
}

TEST(DisplacementChecks, NoForcesCountThatCouldHaveMissedAPair) {
  Dice dice(5);
  for (int trial = 0; trial < 2000; ++trial) {
    md::DisplacementCheck check = new_lists();
    double distance = 0;
    double since_pruning = 0;
    for (const double log_move : dice.reals(400, -7, -2)) {  // Far more erratic than any forecast allows for.
      const double move = std::exp(log_move);
      check_move(check, move, distance += move, trial % 2 == 0);
      if (check.is_stale) break;
      since_pruning = check.must_prune ? 0 : since_pruning + move;
      ASSERT_LE(2 * distance, ranges.skin + 1e-12);
      ASSERT_LE(2 * since_pruning, ranges.inner_skin + 1e-12);
    }
    EXPECT_TRUE(check.is_stale);
  }
}

TEST(DisplacementChecks, AForecastOfSteadyMotionEndsTheListsInTimeAndNoSooner) {
  for (const double move : {0.007, 0.03, 0.15}) {
    md::DisplacementCheck check = new_lists();
    const int allowed = static_cast<int>(ranges.skin / 2 / move);
    for (int step = 1; step <= allowed; ++step) check_move(check, move, step * move, true);
    EXPECT_FALSE(check.is_stale) << move;
    check.forecast(ranges, unstretched);
    EXPECT_TRUE(check.is_stale) << move;
  }
}

TEST(DisplacementChecks, StaleListsKeepTheStepThatEndedThem) {
  for (const bool forecasts : {false, true}) {
    md::DisplacementCheck check = new_lists(3);
    for (int step = 0; step < 9; ++step) check_move(check, step == 3 ? 3 : 0, 0, forecasts);
    EXPECT_TRUE(check.is_stale);
    EXPECT_TRUE(check.has_blown_up);
    EXPECT_EQ(check.age, 4);
  }
}

TEST(DisplacementChecks, ABoxThatLeavesItsLimitsEndsTheLists) {
  for (const auto& [length, is_stale] : {std::pair{9.95, false}, {10.01, true}, {9.89, true}}) {
    md::DisplacementCheck check = new_lists();
    check.note_box({{}, {10, length, 10}, {}});
    check.decide(ranges, unstretched);
    EXPECT_EQ(check.is_stale, is_stale) << length;
  }
}

}  // namespace
}  // namespace a2::test
