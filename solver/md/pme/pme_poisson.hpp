// PME's Poisson solve: a 3-D FFT on slabs, a product with the influence function, and the inverse FFT.
#pragma once

#include <functional>

#include "kernels/device/buffer.hpp"
#include "kernels/md/pme/general_influence.hpp"
#include "kernels/md/pme/influence_function.hpp"
#include "solver/comm/exchange.hpp"
#include "solver/md/pme/pme_layout.hpp"

namespace a2::md {

/// A rank's part of the PME grid, as it passes through the FFT. A lone owner has no transpose, and no arrays for one.
template <class Real>
struct SlabBuffers {
  SlabBuffers(Allocator& allocator, const PmeSlabs& slabs, int rank) {
    const auto [nx, ny, nz] = slabs.points;
    const Index planes = slabs.planes(rank).size();
    slab = {allocator, "PME's slab", planes * ny * nx};
    plane_modes = {allocator, "PME's modes", planes * ny * modes_in_row(nx)};
    if (!slabs.transposes()) return;
    packed = {allocator, "PME's transpose", plane_modes.size(), Placement::exchanged};
    lines = {allocator, "PME's transpose", nz * slabs.rows(rank).size() * modes_in_row(nx), Placement::exchanged};
  }

  Buffer<Real> slab;
  Buffer<GridMode<Real>> plane_modes;  ///< The slab, transformed along x and y.
  Buffer<GridMode<Real>> packed;       ///< The plane modes, in the order of the transpose's messages.
  Buffer<GridMode<Real>> lines;        ///< The modes after the transpose.
};

/// Solves Poisson's equation for the Gaussian-screened charge on the ranks' slabs.
template <class Real>
class PmePoisson {
 public:
  PmePoisson(comm::ParallelContext& context, const Ewald& ewald, const PmeSlabs& slabs, MdControls* controls);

  Real* slab() const { return buffers_.slab.data(); }

  /// Chooses the form of the influence function, for a box that stays as tilted or as orthogonal as this one.
  void suit(const Box& box);

  /// Replaces the slab's charge by its potential, collectively. With `Thermo::summed`, it also leaves this rank's share
  /// of the energy and virial in the controls.
  void solve(Thermo thermo);

  /// The same for an atom's energy or for one component of its virial, as `ConvolveInGeneral` takes them.
  void solve_for_tally(int component);

 private:
  comm::Messages transpose_messages() const;
  void transpose_to_lines();
  void transpose_to_planes();
  void repack(Repacking direction);
  void transform_and(const std::function<void()>& convolve);
  void tabulate(double splitting);
  void convolve(Thermo thermo);
  void convolve_in_general(Thermo thermo, int component);

  Device& device_;
  MdControls* controls_;
  double splitting_;
  Xyz span_;
  bool is_separable_ = true;
  PmeSlabs slabs_;
  Int3 plane_modes_size_;
  Range rows_;
  SlabBuffers<Real> buffers_;
  Buffer<AxisWave> waves_;
  Buffer<Real> wavenumbers_, factors_;
  PmeSpectrum<Real> spectrum_{};
  GeneralInfluence<Real> general_{};
  std::unique_ptr<PmeTransforms> transforms_;
  std::optional<comm::Exchange> to_lines_, to_planes_;
};

}  // namespace a2::md
