// The frequency of a force, from its samples.
#include "solver/flow/solids/results/shedding.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

std::optional<flow::PeriodCounter::Estimate> estimate_of(double periods,
                                                         const std::function<double(double)>& of_phase) {
  constexpr double frequency = 0.165;
  flow::PeriodCounter counter;
  for (double time = 0; time * frequency < periods; time += 0.24 + 0.02 * std::sin(time))
    counter.add(time, of_phase(2 * std::numbers::pi * frequency * time));
  return counter.estimate();
}

TEST(Shedding, APeriodicForceHasItsFrequencyWhateverItsMeanPhaseAndRipples) {
  for (const double start : {0.0, 1.0, 2.5, 4.0, 5.5}) {
    const auto found =
        estimate_of(12, [&](double phase) { return 7 + std::sin(phase + start) + 0.15 * std::sin(7 * phase); });
    ASSERT_TRUE(found);
    EXPECT_NEAR(found->frequency, 0.165, 3 * found->error);
    EXPECT_LT(found->error, 1e-3);
  }
}

TEST(Shedding, BroadbandNoiseHasNoFrequency) {
  Dice dice(1);
  double force = 0;
  EXPECT_FALSE(estimate_of(100, [&](double) { return force = 0.9 * force + dice.reals(1, -1, 1)[0]; }));
}

TEST(Shedding, NoFrequencyComesOfAShortRecordOrOneThatSettles) {
  EXPECT_FALSE(estimate_of(3, [](double phase) { return std::sin(phase); }));
  EXPECT_FALSE(estimate_of(30, [](double phase) { return std::exp(-phase / 20) * std::sin(phase); }));
  EXPECT_FALSE(estimate_of(30, [](double phase) { return std::tanh(phase); }));
  EXPECT_FALSE(estimate_of(30, [](double phase) { return std::sin(9 * phase); }));  // Three samples a period.
}

}  // namespace
}  // namespace a2::test
