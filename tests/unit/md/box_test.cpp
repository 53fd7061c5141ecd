// The box's periodic images, walls and scaling, against searches and invariants that need none of its formulas.
#include "kernels/md/atoms/box.hpp"

#include <gtest/gtest.h>

#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

Xyz random_vector(Dice& dice, double low, double high) {
  const std::vector<double> values = dice.reals(3, low, high);
  return {values[0], values[1], values[2]};
}

TEST(Box, MinimumImageIsTheShortestOfAllImages) {
  Dice dice(3);
  const md::Box box{{-1, 2, 0}, {3, 4, 5}, {true, false, true}};
  for (int trial = 0; trial < 200; ++trial) {
    const Xyz separation = random_vector(dice, -12, 12);
    Xyz shortest = separation;
    for (int x = -5; x <= 5; ++x) {
      for (int z = -3; z <= 3; ++z) {
        const Xyz image{separation[0] + 3 * x, separation[1], separation[2] + 5 * z};
        if (md::norm(image) < md::norm(shortest)) shortest = image;
      }
    }
    ASSERT_EQ(box.minimum_image(separation), shortest);
  }
}

TEST(Box, WallsFoldAStraightPathLikeMirrors) {
  Dice dice(4);
  const md::Box box{{0, 0, 1}, {2, 2, 2}, {true, true, false}};
  for (int trial = 0; trial < 200; ++trial) {
    const Xyz start = random_vector(dice, -9, 9);
    double z = start[2];
    double direction = 1;
    for (; z < 1 || z > 3; direction = -direction) z = z < 1 ? 2 - z : 6 - z;
    Xyz position = start;
    Xyz velocity{1, 1, 1};
    box.reflect_off_walls(position, velocity);
    ASSERT_EQ(position[0], start[0]);
    ASSERT_NEAR(position[2], z, 1e-14);
    ASSERT_EQ(velocity, (Xyz{1, 1, direction}));
  }
}

TEST(Box, ScalingKeepsTheCentreAndCarriesFractionalCoordinatesAlong) {
  const md::Box before{{-1, 2, 0}, {4, 2, 8}, {true, true, true}};
  md::Box after = before;
  after = after.deformed({{2, 0.5, 1}, {}});
  EXPECT_EQ(after.low_corner(), (Xyz{-3, 2.5, 0}));
  EXPECT_EQ(after.high_corner(), (Xyz{5, 3.5, 8}));
  EXPECT_EQ(after.position_at(before.fractions({2, 2, 3})), (Xyz{3, 2.5, 3}));
}

TEST(Box, ATiltedBoxWrapsIntoItselfAndFlipsToTheSameLattice) {
  using md::operator-;
  Dice dice(5);
  for (int trial = 0; trial < 500; ++trial) {
    const md::Box box{
        random_vector(dice, -5, 5), random_vector(dice, 2, 6), {true, true, true}, random_vector(dice, -9, 9)};
    const Xyz start = random_vector(dice, -40, 40);
    Xyz position = start;
    md::Int3 image{};
    box.wrap(position, image);
    for (const double fraction : box.fractions(position)) ASSERT_NEAR(fraction, 0.5, 0.5);
    ASSERT_LT(md::norm(box.unwrapped(position, image) - start), 1e-11);

    const md::Box flipped = box.with_edges(box.edges() * box.flip());
    ASSERT_LT(md::norm(flipped.minimum_image(position - start)), 1e-11);
    for (int n = 0; n < 3; ++n) ASSERT_LE(std::abs(flipped.tilt()[n]), 0.501 * box.length(n / 2));
  }
}

TEST(Box, WrappingTwiceChangesNoBit) {
  Dice dice(9);
  for (int trial = 0; trial < 2000; ++trial) {
    const double low = trial % 2 == 0 ? 0 : dice.reals(1, -9, 9).front();
    const double length = dice.reals(1, 1, 50).front();
    const md::Box box{{low, low, low}, {length, length, length}, {true, true, true}};
    const double face = low + dice.between(-3, 3) * length;
    const Xyz start{face, std::nextafter(face, -HUGE_VAL) - 1e-300, std::nextafter(face, HUGE_VAL)};
    Xyz position = start;
    md::Int3 image{};
    box.wrap(position, image);
    const auto once = std::pair(position, image);
    box.wrap(position, image);
    ASSERT_EQ(std::pair(position, image), once);
    for (int axis = 0; axis < 3; ++axis) ASSERT_NEAR(position[axis] + image[axis] * length, start[axis], 1e-13);
  }
}

}  // namespace
}  // namespace a2::test
