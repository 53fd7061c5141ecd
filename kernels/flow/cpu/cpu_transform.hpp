// The Poisson solver's Fourier and cosine transforms in x and y, on a CPU, a plane at a time.
#pragma once

#include "kernels/fft/fftw_plan.hpp"
#include "kernels/flow/grid/field.hpp"
#include "kernels/flow/poisson/cosines.hpp"

namespace a2::flow {

/// Unnormalised real 2-D transforms of one plane, which is ny rows of `row_pitch(nx)` numbers. All arrays are aligned
/// to a cache line.
///
/// FFTW's estimated plans vectorise only complex transforms. So neighbouring columns pair up as the real and imaginary
/// parts of one complex transform along y, and Hermitian symmetry separates them before the transform along x.
template <class Real>
class CpuTransform {
 public:
  /// The `halved` axis of `modes` must be y.
  CpuTransform(Device& cpu, const Modes& modes);

  static void count_memory(MemoryTally& tally, const Modes& modes);

  /// The length of a padded row: an odd number of cache lines, so that a column spreads over all of the cache's sets.
  /// Its last number is always padding, which can serve as the next row's ghost cell.
  static int row_pitch(int numbers) {
    return cache_line<Real> * static_cast<int>(ceil_div(numbers + 1, cache_line<Real>) | 1);
  }

  /// Transforms a plane, whose padding must be zero, and leaves it as it is.
  void forward(const Real* plane, Real* spectrum);

  /// Transforms a spectrum back, and leaves it as it is.
  void inverse(const Real* spectrum, Real* plane);

 private:
  struct Scratch {
    Scratch(Allocator& allocator, const Modes& modes);

    Index pairs;  ///< The number of pairs of columns.
    Index paired_pitch;
    Index separate_pitch;
    Buffer<Real> paired;    ///< [ny][pairs] complex.
    Buffer<Real> separate;  ///< [ny / 2 + 1][nx] complex.
    Buffer<Real> permuted;  ///< For cosines: the plane in Makhoul's order.
    Buffer<Real> fourier;   ///< For cosines: a Fourier spectrum, and then the permuted plane that comes of it.
  };

  fft::FftwPlan<Real> plan_along_y(fft::Kind kind) const;
  fft::FftwPlan<Real> plan_along_x(fft::Kind kind) const;

  /// Calls `visit(offset in a plane, offset in the permuted plane)` for each cell.
  template <class Visit>
  void for_each_permuted(const Visit& visit) const;
  void separate_columns();
  void pair_columns();

  Modes modes_;
  int nx_;
  int ny_;
  Scratch scratch_;
  Cosines<Real> cosines_;
  fft::FftwPlan<Real> forward_y_, forward_x_, inverse_x_, inverse_y_;
};

}  // namespace a2::flow
