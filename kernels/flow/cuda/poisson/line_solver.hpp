// A slab's part of the Poisson equation's tridiagonal solves on a GPU: the interface, and cuSPARSE's solver.
#pragma once

#include <memory>
#include <string_view>

#include "kernels/flow/poisson/poisson_system.hpp"

namespace a2::flow {

/// The spectra of a slab's planes, from -1 (the top plane of the slab below) to `planes - 1`. Those two planes of the
/// solution are its interfaces. Solvers leave the right-hand side as it is.
template <class Real>
struct SlabSpectra {
  const Real* rhs;  ///< The address of plane 0, as is the next.
  Real* solution;
  Index lines;
  int planes;

  A2_FORMULA Index place(int k, Index line) const { return k * lines + line; }
  A2_FORMULA Interfaces<Real> interfaces() const { return {solution - lines, solution + (planes - 1) * lines}; }
};

/// Solves for a slab's interior planes. Its methods only queue work, and are those of `SlabPoisson`.
class LineSolver {
 public:
  virtual ~LineSolver() = default;

  virtual std::string_view name() const = 0;

  /// Whether it takes and gives Fourier modes, so that the transforms must leave out `Cosines`.
  virtual bool applies_cosines() const = 0;
  virtual bool solves_whole_lines() const = 0;
  virtual void eliminate() = 0;
  virtual void back_substitute() = 0;
};

/// Whether cuSPARSE's cyclic reduction is the faster: so few lines leave most multiprocessors without a block of
/// `ThomasSolver`'s.
constexpr bool suits_cusparse(Index lines, Index planes) { return lines <= 2048 && planes >= 64; }

/// cuSPARSE's cyclic reduction, always in double precision. It needs at least four planes.
template <class Real>
std::unique_ptr<LineSolver> make_cusparse_solver(Device& gpu, SlabSpectra<Real> spectra,
                                                 std::span<const TridiagonalRow> rows, const Modes& modes);

/// The arrays of the cuSPARSE solver, each [line][interior plane]. They are here so that `plan` needs no CUDA.
struct CyclicReductionBuffers {
  CyclicReductionBuffers(Allocator& allocator, Index lines, Index planes) {
    for (Buffer<double>* array : {&lower, &diagonal, &upper, &low_spike, &high_spike, &solution})
      *array = {allocator, "the Poisson solver's tridiagonal systems", lines * (planes - 1)};
  }

  /// Only cuSPARSE knows the size of its work area, so it is allowed one more array.
  static void count_memory(MemoryTally& tally, Index lines, Index planes) {
    const CyclicReductionBuffers buffers(tally, lines, planes);
    const Buffer<double> work_area(tally, "cuSPARSE's work area", buffers.solution.size());
  }

  Buffer<double> lower, diagonal, upper;
  Buffer<double> low_spike, high_spike;  ///< The interior's response to a unit value on either interface.
  Buffer<double> solution;
};

}  // namespace a2::flow
