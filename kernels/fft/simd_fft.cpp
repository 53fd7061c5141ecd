#include "kernels/fft/simd_fft.hpp"

#include <cmath>
#include <numbers>

namespace a2::fft {
namespace {

/// exp(-2 pi i n / count)
template <class Real>
ComplexNumber<Real> root_of_unity(Index n, Index count) {
  const long double angle = -2 * std::numbers::pi_v<long double> * n / count;
  return {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
}

/// The radices of a length's passes. Radix 8 leaves no registers for twiddle factors, so it can only finish a
/// transform.
std::vector<int> radices_of(int length) {
  std::vector<int> radices;
  for (const int radix : {13, 11, 7, 5, 3, 4, 2}) {
    for (; length % radix == 0; length /= radix) {
      radices.push_back(length == 8 ? 8 : radix);
      if (length == 8) return radices;
    }
  }
  return radices;
}

// A butterfly is the discrete Fourier transform of a few points.

template <class Real>
A2_FORMULA std::array<Point<Real>, 4> butterfly_of_4(Point<Real> a, Point<Real> b, Point<Real> c, Point<Real> d) {
  return {(a + c) + (b + d), (a - c).minus_i_times(b - d), (a + c) - (b + d), (a - c).plus_i_times(b - d)};
}

/// The butterfly of an odd radix. Opposite points have conjugate weights, so their sums take the cosines and their
/// differences the sines.
template <int radix, class Real, class Store>
A2_FORMULA void odd_butterfly(const Point<Real>* x, Index stride, const ComplexNumber<Real>* roots,
                              const Store& store) {
  constexpr int pairs = radix / 2;
  Point<Real> first = x[0];
  Point<Real> total = first;
  std::array<Point<Real>, pairs> sums, differences;
  A2_UNROLLED
  for (int n = 1; n <= pairs; ++n) {
    sums[n - 1] = x[n * stride] + x[(radix - n) * stride];
    differences[n - 1] = x[n * stride] - x[(radix - n) * stride];
    total = total + sums[n - 1];
  }
  store(0, total);
  A2_UNROLLED
  for (int m = 1; m <= pairs; ++m) {
    Point<Real> cosines = first + sums[0] * roots[m].re;
    Point<Real> sines = differences[0] * roots[m].im;
    A2_UNROLLED
    for (int n = 2; n <= pairs; ++n) {
      cosines = cosines + sums[n - 1] * roots[n * m % radix].re;
      sines = sines + differences[n - 1] * roots[n * m % radix].im;
    }
    store(m, cosines.plus_i_times(sines));
    store(radix - m, cosines.minus_i_times(sines));
  }
}

/// Reads points that lie `stride` apart, and then calls `store(m, mode)` for each mode of their butterfly.
template <int radix, class Real, class Store>
A2_FORMULA void butterfly(const Point<Real>* x, Index stride, const ComplexNumber<Real>* roots, const Store& store) {
  if constexpr (radix == 2) {
    Point<Real> difference = x[0] - x[stride];
    store(0, x[0] + x[stride]);
    store(1, difference);
  } else if constexpr (radix == 4) {
    std::array modes = butterfly_of_4(x[0], x[stride], x[2 * stride], x[3 * stride]);
    A2_UNROLLED
    for (int m = 0; m < 4; ++m) store(m, modes[m]);
  } else {
    odd_butterfly<radix>(x, stride, roots, store);
  }
}

/// A last pass of radix 8, which has no twiddle factors. The odd half is finished first, so that little spills.
template <class Real>
void run_pass_of_8(Point<Real>* x, Index length) {
  Lanes<Real> cos_45 = std::numbers::sqrt2_v<Real> / 2;
  for (Point<Real>* const end = x + length; x != end; x += 8) {
    std::array odd = butterfly_of_4(x[1], x[3], x[5], x[7]);
    odd[1] = odd[1].minus_i_times(odd[1]);
    odd[3] = odd[3].plus_i_times(odd[3]);
    A2_UNROLLED
    for (Point<Real>& mode : odd) mode = {mode.re.computed_here(), mode.im.computed_here()};
    std::array even = butterfly_of_4(x[0], x[2], x[4], x[6]);
    x[0] = even[0] + odd[0];
    x[4] = even[0] - odd[0];
    x[2] = even[2].minus_i_times(odd[2]);
    x[6] = even[2].plus_i_times(odd[2]);
    x[1] = even[1] + odd[1] * cos_45;
    x[5] = even[1] - odd[1] * cos_45;
    x[3] = even[3] - odd[3] * cos_45;
    x[7] = even[3] + odd[3] * cos_45;
  }
}

}  // namespace

template <class Real>
SimdFft<Real>::SimdFft(int length) : length_(length), remainder_(length) {
  for (const int radix : radices_of(length)) {
    Pass pass{radix, remainder_ / radix, {}, {}};
    for (Index m = 0; m < radix; ++m) pass.roots.push_back(root_of_unity<Real>(m, radix));
    for (Index n = 0; n < pass.stride; ++n) {
      for (Index m = 1; m < radix; ++m) pass.twiddles.push_back(root_of_unity<Real>(n * m, remainder_));
    }
    remainder_ = pass.stride;
    passes_.push_back(std::move(pass));
  }
  if (remainder_ == 1) return;
  interleaved_.resize(Index{2} * remainder_);
  constexpr LineLayout in_lanes{.stride = Lanes<Real>::count, .distance = 1};
  remainder_plan_.emplace(Kind::complex_forward, LineBatch{remainder_, Lanes<Real>::count, in_lanes, in_lanes},
                          numbers_of(&interleaved_[0]), numbers_of(&interleaved_[remainder_]));
}

template <class Real>
int SimdFft<Real>::place_of(int mode) const {
  int place = 0;
  for (const Pass& pass : passes_) {
    place += mode % pass.radix * pass.stride;
    mode /= pass.radix;
  }
  return place + mode;
}

template <class Real>
void SimdFft<Real>::run(Point<Real>* points) {
  for (const Pass& pass : passes_) {
    switch (pass.radix) {
      case 2: run_pass<2>(pass, points); break;
      case 3: run_pass<3>(pass, points); break;
      case 4: run_pass<4>(pass, points); break;
      case 5: run_pass<5>(pass, points); break;
      case 7: run_pass<7>(pass, points); break;
      case 8: run_pass_of_8(points, length_); break;
      case 11: run_pass<11>(pass, points); break;
      default: run_pass<13>(pass, points);
    }
  }
  if (remainder_plan_) run_remainder(points);
}

template <class Real>
template <int radix>
void SimdFft<Real>::run_pass(const Pass& pass, Point<Real>* points) const {
  const Index stride = pass.stride;
  const ComplexNumber<Real>* const roots = pass.roots.data();
  const ComplexNumber<Real>* const twiddles = pass.twiddles.data();
  for (Point<Real>* const end = points + length_; points != end; points += radix * stride) {
    // The first point's twiddle factors are 1.
    butterfly<radix>(points, stride, roots, [&](int m, Point<Real> mode) { points[m * stride] = mode; });
    for (Index n = 1; n < stride; ++n) {
      butterfly<radix>(points + n, stride, roots, [&](int m, Point<Real> mode) {
        points[n + m * stride] = m == 0 ? mode : mode * in_every_lane(twiddles[n * (radix - 1) + m - 1]);
      });
    }
  }
}

template <class Real>
void SimdFft<Real>::run_remainder(Point<Real>* points) {
  Point<Real>* const from = interleaved_.data();
  Point<Real>* const to = from + remainder_;
  for (Point<Real>* const end = points + length_; points != end; points += remainder_) {
    for (int n = 0; n < remainder_; ++n) store_interleaved(points[n], numbers_of(from + n));
    remainder_plan_->run(numbers_of(from), numbers_of(to));
    for (int n = 0; n < remainder_; ++n) points[n] = load_interleaved(numbers_of(to + n));
  }
}

template class SimdFft<float>;
template class SimdFft<double>;

}  // namespace a2::fft
