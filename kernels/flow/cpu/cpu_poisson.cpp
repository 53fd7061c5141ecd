#include "kernels/flow/cpu/cpu_poisson.hpp"

#include <algorithm>

#include "base/saturating.hpp"

namespace a2::flow {
namespace {

template <int lines_per_pivot, class Real, class Visit>
A2_FORMULA void for_each_line_sharing(const PivotTable<Real> table, int k, const Visit& visit) {
  const Index count = table.per_row();
  for (int r = 0; r < table.rows; ++r) {
    const Pivot<Real>* pivots = table.row(k, r);
    const Index first = Index{r} * table.lines_per_row;
    A2_INDEPENDENT
    for (Index n = 0; n < count; ++n) {
      const Pivot<Real> pivot{pivots[n].inverse, pivots[n].fill_in};
      visit(pivot, first + lines_per_pivot * n);
      if constexpr (lines_per_pivot == 2) visit(pivot, first + 2 * n + 1);
    }
  }
}

/// Calls `visit(pivot, line)` for each line of interior plane k, in loops that vectorise.
template <class Real, class Visit>
A2_FORMULA void for_each_line(const PivotTable<Real>& table, int k, const Visit& visit) {
  table.lines_per_pivot == 2 ? for_each_line_sharing<2>(table, k, visit) : for_each_line_sharing<1>(table, k, visit);
}

}  // namespace

template <class Real>
CpuPoisson<Real>::Buffers::Buffers(Allocator& allocator, const Grid& grid, const Subdomain& part)
    : scratch_strides{CpuTransform<Real>::row_pitch(static_cast<int>(part.x.size())),
                      Index{grid.y.cells()} * CpuTransform<Real>::row_pitch(static_cast<int>(part.x.size()))},
      spectrum_stride(round_up(cpu_modes(grid, part).lines(), cache_line<Real>)),
      spectra(allocator, "the pressure", saturating_product(part.z.size() + 1, spectrum_stride)),
      scratch_spectrum(allocator, "a scratch spectrum", cpu_modes(grid, part).lines()),
      rhs(allocator, "a scratch plane", scratch_strides.plane),
      solutions(allocator, "two scratch planes", cache_line<Real> + scratch_strides.row + 2 * scratch_strides.plane),
      interface_rhs(allocator, "the interfaces' right-hand sides",
                    part.x.size() < grid.x.cells() ? 2 * spectrum_stride : 0) {}

template <class Real>
CpuPoisson<Real>::CpuPoisson(Device& cpu, const Grid& grid, const Subdomain& part)
    : phases_(cpu.phases()),
      modes_(cpu_modes(grid, part)),
      nx_(static_cast<int>(part.x.size())),
      ny_(grid.y.cells()),
      top_(static_cast<int>(part.z.size()) - 1),
      rows_(grid.tridiagonal_rows(part.z)),
      factors_(cpu, rows_, modes_),
      transform_(cpu, modes_),
      buffers_(cpu, grid, part) {}

template <class Real>
void CpuPoisson<Real>::count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part) {
  SlabFactors<Real>::count_memory(tally, cpu_modes(grid, part), part.z.size());
  CpuTransform<Real>::count_memory(tally, cpu_modes(grid, part));
  const Buffers buffers(tally, grid, part);
}

template <class Real>
Field<Real> CpuPoisson<Real>::scratch_plane(Real* values) const {
  return {values, Strides{buffers_.scratch_strides.row, 0}.within({.i = {-1, nx_}, .j = {-1, ny_}})};
}

template <class Real>
Field<Real> CpuPoisson<Real>::solution(int k) const {
  const Strides& strides = buffers_.scratch_strides;
  const Index room_for_stencils =
      cache_line<Real> + strides.row;  // A gradient reads the cell and the row before its own.
  return scratch_plane(buffers_.solutions.data() + room_for_stencils + (top_ - k) % 2 * strides.plane);
}

template <class Real>
Field<Real> CpuPoisson<Real>::spent_spectra() const {
  return {spectrum(0), Strides{nx_, buffers_.spectrum_stride}.within({{0, nx_}, {0, ny_}, {0, top_ + 1}})};
}

template <class Real>
void CpuPoisson<Real>::transform_plane(int k) {
  phases_.enter("transforms");
  transform_.forward(buffers_.rhs.data(), k < 0 ? spectrum(k) : buffers_.scratch_spectrum.data());
}

template <class Real>
void CpuPoisson<Real>::eliminate_plane(int k) {
  if (k < 0) return;
  phases_.enter("tridiagonal");
  const Real* const given = buffers_.scratch_spectrum.data();
  Real* const own = spectrum(k);
  Real* const low = spectrum(-1);
  const Real* const below = k > 0 ? spectrum(k - 1) : given;
  const Real off_diagonal = k > 0 ? rows_[k].off_diagonal : 0;
  if (k == top_) {
    const Index lines = modes_.lines();
    for (Index n = 0; n < lines; ++n) own[n] = given[n] + off_diagonal * below[n];
  } else {
    for_each_line(factors_.table(), k, [=](Pivot<Real> pivot, Index n) {
      own[n] = forward_substitute(pivot, given[n], off_diagonal * below[n], low[n]);
    });
  }
}

template <class Real>
void CpuPoisson<Real>::back_substitute_plane(int k) {
  phases_.enter("tridiagonal");
  Real* const solved = buffers_.scratch_spectrum.data();
  const Real* const own = spectrum(k);
  if (k < 0 || k == top_) {
    std::copy_n(own, modes_.lines(), solved);
  } else {
    const Real* const low = spectrum(-1);
    const Real off_diagonal = rows_[k + 1].off_diagonal;
    for_each_line(factors_.table(), k, [=](Pivot<Real> pivot, Index n) {
      solved[n] = flow::back_substitute(pivot, own[n], off_diagonal * solved[n], low[n]);
    });
  }
}

template <class Real>
void CpuPoisson<Real>::inverse_transform_plane(int k) {
  phases_.enter("transforms");
  transform_.inverse(buffers_.scratch_spectrum.data(), solution(k).values);
  if (jumps_at_cut_ == nullptr || k < 0) return;
  const Field<Real> p = solution(k);
  for (int j = 0; j < ny_; ++j) p.at(-1, j, k) = p.at(0, j, k) - jumps_at_cut_[Index{k} * ny_ + j];
}

template <class Real>
void CpuPoisson<Real>::eliminate() {
  eliminate_plane(top_);
  if (buffers_.interface_rhs.size() == 0) return;
  std::copy_n(spectrum(-1), modes_.lines(), buffers_.interface_rhs.data());
  std::copy_n(spectrum(top_), modes_.lines(), buffers_.interface_rhs.data() + buffers_.spectrum_stride);
}

/// Back substitution writes only the scratch spectrum, so the partial solutions stay for `eliminate_with_loads`.
template <class Real>
void CpuPoisson<Real>::solve_for_ends(const EndColumns<Real>& pressures) {
  const Index y_modes = modes_.along_y().count();
  for (int k = top_; k >= 0; --k) {
    back_substitute_plane(k);
    Real* const low = pressures.low + k * y_modes;
    Real* const high = pressures.high + k * y_modes;
    std::fill_n(low, y_modes, Real{0});
    std::fill_n(high, y_modes, Real{0});
    for (int x_mode = 0; x_mode < modes_.rows(); ++x_mode) {
      const EndWeights& weights = pressures.weights[x_mode];
      const Real at_low = weights.multiplicity * weights.low;
      const Real at_high = weights.multiplicity * weights.high;
      const Real* const solved = buffers_.scratch_spectrum.data() + x_mode * y_modes;
      A2_INDEPENDENT
      for (Index n = 0; n < y_modes; ++n) {
        low[n] += at_low * solved[n];
        high[n] += at_high * solved[n];
      }
    }
  }
}

/// Elimination is linear, so the loads go through it alone, and their partial solutions add to those in the spectra.
template <class Real>
void CpuPoisson<Real>::eliminate_with_loads(const EndColumns<Real>& loads) {
  phases_.enter("tridiagonal");
  const Index lines = modes_.lines();
  const Index y_modes = modes_.along_y().count();
  Real* const carried = buffers_.scratch_spectrum.data();
  Real* const low = spectrum(-1);
  std::copy_n(buffers_.interface_rhs.data(), lines, low);
  std::copy_n(buffers_.interface_rhs.data() + buffers_.spectrum_stride, lines, spectrum(top_));
  std::fill_n(carried, lines, Real{0});
  for (int k = 0; k <= top_; ++k) {
    const Real off_diagonal = rows_[k].off_diagonal;
    for (int x_mode = 0; x_mode < modes_.rows(); ++x_mode) {
      const Real at_low = loads.weights[x_mode].low;
      const Real at_high = loads.weights[x_mode].high;
      Real* const row = carried + x_mode * y_modes;
      A2_INDEPENDENT
      for (Index n = 0; n < y_modes; ++n)
        row[n] = off_diagonal * row[n] + at_low * loads.low[k * y_modes + n] + at_high * loads.high[k * y_modes + n];
    }
    Real* const own = spectrum(k);
    if (k == top_) {
      for (Index n = 0; n < lines; ++n) own[n] += carried[n];
    } else {
      for_each_line(factors_.table(), k, [=](Pivot<Real> pivot, Index n) {
        own[n] += carried[n] = forward_substitute<Real>(pivot, carried[n], 0, low[n]);
      });
    }
  }
}

template class CpuPoisson<float>;
template class CpuPoisson<double>;

}  // namespace a2::flow
