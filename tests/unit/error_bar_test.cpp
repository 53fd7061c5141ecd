#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "solver/method/result_series.hpp"

namespace a2::test {
namespace {

TEST(ErrorBars, ASeriesStoppedAtAPrecisionHasAboutThatError) {
  // A first-order autoregressive series about 1, which forgets in 20 samples.
  constexpr double memory = 0.95;
  constexpr double spread = 0.05;
  std::mt19937_64 random(3);
  std::normal_distribution noise;
  // A bar from blocks of a few samples would meet the loose goal at once, and be far too small.
  for (const auto& [wanted, least_ratio] : {std::pair{0.003, 0.8}, {0.02, 0.0}}) {
    constexpr int runs = 200;
    double squared_errors = 0;
    for (int run = 0; run < runs; ++run) {
      ResultSeries series;
      for (double x = noise(random); !series.meets(PrecisionGoal{"x", wanted});) {
        series.add({{"x", 1 + spread * x}});
        x = memory * x + std::sqrt(1 - memory * memory) * noise(random);
      }
      squared_errors += std::pow(series.of("x").mean() - 1, 2);
    }
    const double ratio = std::sqrt(squared_errors / runs) / wanted;
    std::printf("Asked for %g, the true error is %.2f times that\n", wanted, ratio);
    EXPECT_GT(ratio, least_ratio);
    EXPECT_LT(ratio, 1.4);
  }
}

}  // namespace
}  // namespace a2::test
