#include "kernels/flow/cpu/cpu_transform.hpp"

#include "kernels/device/portable.hpp"

namespace a2::flow {

template <class Real>
CpuTransform<Real>::Scratch::Scratch(Allocator& allocator, const Modes& modes)
    : pairs(ceil_div(modes.full.cells, 2)),
      paired_pitch(row_pitch(modes.full.cells)),
      separate_pitch(row_pitch(static_cast<int>(4 * pairs))),
      paired(allocator, "a transform's scratch plane", modes.halved.cells * paired_pitch),
      separate(allocator, "a transform's scratch plane", modes.columns() * separate_pitch) {
  if (!modes.has_cosines()) return;
  permuted = {allocator, "a transform's scratch plane", paired.size()};
  fourier = {allocator, "a transform's scratch plane", std::max(paired.size(), modes.lines())};
}

template <class Real>
CpuTransform<Real>::CpuTransform(Device& cpu, const Modes& modes)
    : modes_(modes),
      nx_(modes.full.cells),
      ny_(modes.halved.cells),
      scratch_(cpu, modes),
      cosines_(cpu, modes),
      forward_y_(plan_along_y(fft::Kind::complex_forward)),
      forward_x_(plan_along_x(fft::Kind::complex_forward)),
      inverse_x_(plan_along_x(fft::Kind::complex_backward)),
      inverse_y_(plan_along_y(fft::Kind::complex_backward)) {}

template <class Real>
void CpuTransform<Real>::count_memory(MemoryTally& tally, const Modes& modes) {
  const Scratch scratch(tally, modes);
  Cosines<Real>::count_memory(tally, modes);
}

/// Plans the transform between a plane and `Scratch::paired`, which have the same layout.
template <class Real>
fft::FftwPlan<Real> CpuTransform<Real>::plan_along_y(fft::Kind kind) const {
  const fft::LineLayout columns{.stride = scratch_.paired_pitch / 2, .distance = 1};
  return {kind, {ny_, scratch_.pairs, columns, columns}, scratch_.separate.data(), scratch_.paired.data()};
}

/// Plans the transform between `Scratch::separate` and a spectrum, which is transposed.
template <class Real>
fft::FftwPlan<Real> CpuTransform<Real>::plan_along_x(fft::Kind kind) const {
  const fft::LineLayout separate{.stride = 1, .distance = scratch_.separate_pitch / 2};
  const fft::LineLayout spectrum{.stride = modes_.columns(), .distance = 1};
  fft::LineBatch batch{nx_, modes_.columns(), separate, spectrum};
  if (kind == fft::Kind::complex_backward) std::swap(batch.from, batch.to);
  return {kind, batch, scratch_.separate.data(), scratch_.paired.data()};
}

template <class Real>
template <class Visit>
void CpuTransform<Real>::for_each_permuted(const Visit& visit) const {
  const Index nx = nx_;
  for (int j = 0; j < ny_; ++j) {
    const Index row = j * scratch_.paired_pitch;
    const Index permuted_row = (modes_.halved.periodic ? j : permuted_index(j, ny_)) * scratch_.paired_pitch;
    if (modes_.full.periodic) {
      A2_INDEPENDENT
      for (Index i = 0; i < nx; ++i) visit(row + i, permuted_row + i);
      continue;
    }
    A2_INDEPENDENT
    for (Index pair = 0; pair < nx / 2; ++pair) {
      visit(row + 2 * pair, permuted_row + pair);
      visit(row + 2 * pair + 1, permuted_row + nx - 1 - pair);
    }
    if (nx % 2 == 1) visit(row + nx - 1, permuted_row + nx / 2);
  }
}

template <class Real>
void CpuTransform<Real>::forward(const Real* plane, Real* spectrum) {
  Real* const permuted = scratch_.permuted.data();
  if (modes_.has_cosines()) for_each_permuted([=](Index n, Index place) { permuted[place] = plane[n]; });
  forward_y_.run(modes_.has_cosines() ? permuted : plane, scratch_.paired.data());
  separate_columns();
  forward_x_.run(scratch_.separate.data(), spectrum);
  cosines_.from_fourier(spectrum, 1);
}

template <class Real>
void CpuTransform<Real>::inverse(const Real* spectrum, Real* plane) {
  Real* const fourier = scratch_.fourier.data();
  if (modes_.has_cosines()) {
    std::copy_n(spectrum, modes_.lines(), fourier);
    cosines_.to_fourier(fourier, 1);
    spectrum = fourier;
  }
  inverse_x_.run(spectrum, scratch_.separate.data());
  pair_columns();
  inverse_y_.run(scratch_.paired.data(), modes_.has_cosines() ? fourier : plane);
  if (modes_.has_cosines()) for_each_permuted([=](Index n, Index place) { plane[n] = fourier[place]; });
}

/// Splits Z = A + iB, where A and B are transforms of real columns: A(m) = (Z(m) + conj Z(-m)) / 2, and
/// B(m) = (Z(m) - conj Z(-m)) / 2i.
template <class Real>
void CpuTransform<Real>::separate_columns() {
  for (int m = 0; m <= ny_ / 2; ++m) {
    const Real* z = scratch_.paired.data() + m * scratch_.paired_pitch;
    const Real* opposite = scratch_.paired.data() + (ny_ - m) % ny_ * scratch_.paired_pitch;
    Real* ab = scratch_.separate.data() + m * scratch_.separate_pitch;
    A2_INDEPENDENT
    for (Index p = 0; p < scratch_.pairs; ++p) {
      const Real re = z[2 * p];
      const Real im = z[2 * p + 1];
      const Real opposite_re = opposite[2 * p];
      const Real opposite_im = opposite[2 * p + 1];
      ab[4 * p] = (re + opposite_re) / 2;
      ab[4 * p + 1] = (im - opposite_im) / 2;
      ab[4 * p + 2] = (im + opposite_im) / 2;
      ab[4 * p + 3] = (opposite_re - re) / 2;
    }
  }
}

/// Undoes `separate_columns`: Z(m) = A(m) + iB(m), and Z(-m) = conj A(m) + i conj B(m).
template <class Real>
void CpuTransform<Real>::pair_columns() {
  for (int m = 0; m <= ny_ / 2; ++m) {
    Real* z = scratch_.paired.data() + m * scratch_.paired_pitch;
    Real* opposite = scratch_.paired.data() + (ny_ - m) % ny_ * scratch_.paired_pitch;
    Real* ab = scratch_.separate.data() + m * scratch_.separate_pitch;
    std::fill(ab + Index{2} * nx_, ab + 4 * scratch_.pairs, Real{0});  // The partner of an odd last column.
    A2_INDEPENDENT
    for (Index p = 0; p < scratch_.pairs; ++p) {
      const Real a_re = ab[4 * p];
      const Real a_im = ab[4 * p + 1];
      const Real b_re = ab[4 * p + 2];
      const Real b_im = ab[4 * p + 3];
      opposite[2 * p] = a_re + b_im;
      opposite[2 * p + 1] = b_re - a_im;
      z[2 * p] = a_re - b_im;
      z[2 * p + 1] = a_im + b_re;
    }
  }
}

template class CpuTransform<float>;
template class CpuTransform<double>;

}  // namespace a2::flow
