// Complex FFTs on a CPU, one in each lane of a vector: mixed-radix decimation in frequency (Gentleman and Sande, AFIPS
// Conf. Proc. 29, 563, 1966). The lanes never mix, so it needs no shuffles, and its sequences stay in the L1 cache.
#pragma once

#include <optional>
#include <vector>

#include "kernels/device/lanes.hpp"
#include "kernels/fft/complex_number.hpp"
#include "kernels/fft/fftw_plan.hpp"

namespace a2::fft {

/// One point of as many sequences as a vector has lanes.
template <class Real>
using Point = ComplexNumber<Lanes<Real>>;

/// A point's numbers: the real parts of all lanes, and then the imaginary ones.
template <class Real>
A2_FORMULA Real* numbers_of(Point<Real>* point) {
  return reinterpret_cast<Real*>(point);
}

template <class Real>
A2_FORMULA const Real* numbers_of(const Point<Real>* point) {
  return reinterpret_cast<const Real*>(point);
}

/// Loads a point from complex numbers that lie side by side, one for each lane.
template <class Real>
A2_FORMULA Point<Real> load_interleaved(const Real* numbers) {
  Point<Real> point;
  simd::LoadInterleaved2(typename Lanes<Real>::Tag(), numbers, point.re.raw, point.im.raw);
  return point;
}

/// The inverse of `load_interleaved`.
template <class Real>
A2_FORMULA void store_interleaved(Point<Real> point, Real* numbers) {
  simd::StoreInterleaved2(point.re.raw, point.im.raw, typename Lanes<Real>::Tag(), numbers);
}

template <class Real>
A2_FORMULA Point<Real> in_every_lane(const ComplexNumber<Real>& number) {
  return {number.re, number.im};
}

/// An unnormalised forward transform of any length, in place. It leaves the modes in digit-reversed order, since its
/// caller has to move them anyway. The inverse transform's point n is this one's mode -n.
template <class Real>
class SimdFft {
 public:
  explicit SimdFft(int length);

  /// Where `run` leaves a mode.
  int place_of(int mode) const;

  void run(Point<Real>* points);

 private:
  /// Splits each sequence of `radix * stride` points into `radix` sequences of `stride`.
  struct Pass {
    int radix, stride;
    std::vector<ComplexNumber<Real>> roots;     ///< The radix's roots of unity.
    std::vector<ComplexNumber<Real>> twiddles;  ///< [point][sequence from 1]
  };

  template <int radix>
  void run_pass(const Pass& pass, Point<Real>* points) const;
  void run_remainder(Point<Real>* points);

  int length_;
  std::vector<Pass> passes_;

  // FFTW takes what the passes leave: the product of the length's prime factors above 13.
  int remainder_;
  std::vector<Point<Real>> interleaved_;
  std::optional<FftwPlan<Real>> remainder_plan_;
};

}  // namespace a2::fft
