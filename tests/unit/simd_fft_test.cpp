#include "kernels/fft/simd_fft.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <numeric>

#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

/// The largest error of a transform of random sequences, over the rms of a mode's parts.
template <class Real>
double error_of_simd_fft(int length, Dice& dice) {
  constexpr Index lanes = Lanes<Real>::count;
  const std::vector<double> given = dice.reals(2 * lanes * length);
  std::vector<fft::Point<Real>> points(length);
  std::ranges::copy(given, fft::numbers_of(points.data()));
  fft::SimdFft<Real> transform(length);
  transform.run(points.data());

  std::vector<double> found, expected;
  for (int mode = 0; mode < length; ++mode) {
    const Real* const parts = fft::numbers_of(&points[transform.place_of(mode)]);
    std::array<std::complex<double>, lanes> sums{};
    for (Index n = 0; n < length; ++n) {
      const auto weight = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(mode * n % length) / length);
      for (Index lane = 0; lane < lanes; ++lane)
        sums[lane] += weight * std::complex(given[2 * n * lanes + lane], given[(2 * n + 1) * lanes + lane]);
    }
    for (Index lane = 0; lane < lanes; ++lane) {
      found.insert(found.end(), {parts[lane], parts[lanes + lane]});
      expected.insert(expected.end(), {sums[lane].real(), sums[lane].imag()});
    }
  }
  return largest_difference(found, expected) / std::sqrt(length / 3.0);
}

TEST(SimdFft, MatchesTheDefiningSumAtEveryRadix) {
  std::vector<int> lengths(70);
  std::iota(lengths.begin(), lengths.end(), 1);
  lengths.insert(lengths.end(), {96, 121, 127, 128, 136, 169, 256, 276, 288, 289, 544});
  Dice dice(8);
  for (const int length : lengths) {
    // Round-off is a few units in the last place. In double precision the defining sum has more than the FFT.
    EXPECT_LT(error_of_simd_fft<double>(length, dice), 1e-14) << length;
    EXPECT_LT(error_of_simd_fft<float>(length, dice), 2e-6) << length;
  }
}

}  // namespace
}  // namespace a2::test
