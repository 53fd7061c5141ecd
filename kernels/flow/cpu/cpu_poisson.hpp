// A slab's part of the Poisson solve on a CPU: FFTW's transforms and the Thomas algorithm, one plane at a time.
#pragma once

#include "kernels/flow/cpu/cpu_factors.hpp"
#include "kernels/flow/cpu/cpu_transform.hpp"
#include "kernels/flow/grid/field.hpp"
#include "kernels/flow/poisson/slab_poisson.hpp"

namespace a2::flow {

/// A CPU's `SlabPoisson`. Only its spectra cover the slab. The right-hand side and the solution pass through scratch
/// planes, which stay in the cache between the solver and the stencils on either side of it.
template <class Real>
class CpuPoisson final : public SlabPoisson<Real> {
 public:
  CpuPoisson(Device& cpu, const Grid& grid, const Subdomain& part);

  static void count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part);

  /// Where the caller writes the next plane's right-hand side. Every plane of the view is that one.
  Field<Real> rhs() const { return scratch_plane(buffers_.rhs.data()); }

  /// Transforms and eliminates `rhs` as plane k. Planes go up from -1, and the top one is left for the solve.
  void push_plane(int k) {
    transform_plane(k);
    eliminate_plane(k);
  }

  /// Back-substitutes and transforms plane k into `solution`. Planes go down to -1 from the top one, which the solve
  /// has found.
  void pull_plane(int k) {
    back_substitute_plane(k);
    inverse_transform_plane(k);
  }

  /// The solution in plane k, which must be one of the last two found. Every plane of the view is that one.
  Field<Real> solution(int k) const;

  /// Room for a field in the spectra's memory. Each plane is free from when its solution is found until the next solve.
  Field<Real> spent_spectra() const;

  void transform() override { transform_plane(top_); }
  void eliminate() override;
  void back_substitute() override { back_substitute_plane(top_); }
  void inverse_transform() override { inverse_transform_plane(top_); }
  bool solves_whole_lines() const override { return false; }

  void solve_for_ends(const EndColumns<Real>& pressures) override;
  void eliminate_with_loads(const EndColumns<Real>& loads) override;
  void extend_across_cut(const Real* jumps) override { jumps_at_cut_ = jumps; }

  Modes modes() const override { return modes_; }
  Interfaces<Real> interfaces() const override { return {spectrum(-1), spectrum(top_)}; }
  std::string description() const override { return "FFTW, Thomas algorithm"; }

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const Grid& grid, const Subdomain& part);

    Strides scratch_strides;
    Index spectrum_stride;
    Buffer<Real> spectra;           ///< The spectra of the planes from -1.
    Buffer<Real> scratch_spectrum;  ///< A right-hand side on the way up, and the last solution on the way down.
    Buffer<Real> rhs;
    Buffer<Real> solutions;      ///< Two planes, which take turns.
    Buffer<Real> interface_rhs;  ///< Between cuts, what `eliminate` left on the interfaces.
  };

  void transform_plane(int k);
  void eliminate_plane(int k);
  void back_substitute_plane(int k);
  void inverse_transform_plane(int k);

  Real* spectrum(int k) const { return buffers_.spectra.data() + (k + 1) * buffers_.spectrum_stride; }
  Field<Real> scratch_plane(Real* values) const;

  PhaseTimer& phases_;
  Modes modes_;
  int nx_, ny_, top_;
  std::vector<TridiagonalRow> rows_;
  SlabFactors<Real> factors_;
  CpuTransform<Real> transform_;
  Buffers buffers_;
  const Real* jumps_at_cut_ = nullptr;
};

}  // namespace a2::flow
