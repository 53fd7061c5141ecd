#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "kernels/device/for_each.hpp"
#include "kernels/flow/cpu/cpu_transform.hpp"
#include "kernels/flow/poisson/reduced_system.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

TEST(CpuTransform, MatchesTheDefiningSumAndInverts) {
  Dice dice(6);
  const auto cpu = make_cpu_device();
  for (int trial = 0; trial < 60; ++trial) {
    const int nx = dice.between(1, 19);
    const int ny = dice.between(1, 19);
    const Index pitch = flow::CpuTransform<double>::row_pitch(nx);
    const int half = ny / 2 + 1;
    const Buffer<double> plane(*cpu, "plane", ny * pitch);
    const Buffer<double> back(*cpu, "plane", ny * pitch);
    const Buffer<double> spectrum(*cpu, "spectrum", Index{2} * nx * half);
    for (int j = 0; j < ny; ++j) std::ranges::copy(dice.reals(nx), plane.data() + j * pitch);

    std::vector<double> expected;
    for (int mode = 0; mode < nx * half; ++mode) {
      const int along_x = mode / half;
      const int along_y = mode % half;
      std::complex<double> sum = 0;
      for (int j = 0; j < ny; ++j) {
        for (int i = 0; i < nx; ++i) {
          const double turns = 1.0 * along_x * i / nx + 1.0 * along_y * j / ny;
          sum += plane.data()[j * pitch + i] * std::polar(1.0, -2 * std::numbers::pi * turns);
        }
      }
      expected.insert(expected.end(), {sum.real(), sum.imag()});
    }
    flow::CpuTransform<double> transform(*cpu, {{nx, 1, true}, {ny, 1, true}});
    transform.forward(plane.data(), spectrum.data());
    ASSERT_LT(largest_difference(spectrum.span(), expected), 1e-12) << nx << " x " << ny;
    transform.inverse(spectrum.data(), back.data());
    for (double& value : back.span()) value /= nx * ny;
    ASSERT_LT(largest_difference(back.span(), plane.span()), 1e-14) << nx << " x " << ny;
  }
}

TEST(ReducedSystem, TheSolutionSatisfiesEveryRowOfACyclicSystem) {
  Dice dice(7);
  const auto cpu = make_cpu_device();
  for (int trial = 0; trial < 200; ++trial) {
    const int count = dice.between(1, 12);
    std::vector<double> off_diagonals = dice.reals(count, 0.1, 10);
    if (trial % 2 == 0) off_diagonals.front() = 0;  // A wall.
    const std::vector<double> excesses = dice.reals(2UL * count, 0.01, 3);
    const std::vector<double> rhs = dice.reals(2UL * count);

    flow::SchurComplement whole{excesses[0], off_diagonals[0], excesses[1]};
    std::vector<flow::Pivot<double>> pivots;
    for (Index s = 1; s < count; ++s)
      pivots.push_back(flow::eliminate(whole, {excesses[2 * s], off_diagonals[s], excesses[2 * s + 1]}));
    double inverse_excess = 1 / (whole.low_excess + whole.high_excess);
    std::vector<double> p = rhs;
    double low = 0;
    double high = 0;
    const flow::ReducedSystem<double> reduced{
        {count, {{0, 1}}, nullptr, off_diagonals.data(), pivots.data()}, p.data(), {&low, &high}};
    for_each(*cpu, 1, flow::ForwardSubstituteReduced<double>{reduced});
    for_each(*cpu, 1, flow::SolveCyclicClosure<double>{reduced.outer, reduced.matrices, &inverse_excess});
    for_each(*cpu, 1, flow::BackSubstituteReduced<double>{reduced});

    for (Index below = 0; below < count; ++below) {
      const Index above = (below + 1) % count;
      const double unknown = p[2 * below + 1];
      ASSERT_EQ(unknown, p[2 * above]);
      const double product = off_diagonals[below] * (unknown - p[2 * below]) +
                             off_diagonals[above] * (unknown - p[2 * above + 1]) +
                             (excesses[2 * below + 1] + excesses[2 * above]) * unknown;
      ASSERT_NEAR(product, rhs[2 * below + 1] + rhs[2 * above], 1e-13);
    }
  }
}

}  // namespace
}  // namespace a2::test
