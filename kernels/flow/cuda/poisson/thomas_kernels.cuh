// The kernels of thomas_solver.hpp.
#pragma once

#include "kernels/device/cuda/combine.cuh"
#include "kernels/flow/cuda/poisson/thomas_solver.hpp"

namespace a2::flow {

inline constexpr int planes_per_thread = 8;
inline constexpr int line_threads = 256;

/// What a launch does to its lines.
enum class LinePass : std::uint8_t {
  eliminate,  ///< Leaves the right-hand sides on the interfaces.
  solve,      ///< Takes the solution from the interfaces.
  whole,      ///< Solves the cyclic closure in between, so it needs no interfaces.
};

/// The kernels' inputs. Along x, a block's threads take neighbouring lines, and along y their partitions. blockIdx.y is
/// the run of planes.
template <class Real>
struct Lines {
  SlabSpectra<Real> spectra;
  PoissonSystem system;
  LinePass pass;
  int run_length;
  Interfaces<Real> interfaces;  ///< Those of the first run. Each next run's are two planes on.
  EndColumns<Real> loads;       ///< Null, if there are none.
  int y_modes;
};

/// What a thread shares of its partition, for `width` lines that have one matrix.
template <int width>
struct SharedPartition {
  SchurComplement matrix;
  Pivot<double> pivot;  ///< That of the high interface.
  double low[width], high[width];
};

/// A thread's planes of `width` neighbouring lines.
template <class Real, int width>
class Partition {
  struct alignas(width * sizeof(Real)) Neighbours {
    Real of[width];
  };

 public:
  __device__ Partition(const Lines<Real>& in, Index line) : in_(in), line_(line) {
    const int run_begin = blockIdx.y * in.run_length;
    const int run_planes = min(in.run_length, in.spectra.planes - run_begin);
    first_ = run_begin + threadIdx.y * planes_per_thread;
    partitions_ = (run_planes + planes_per_thread - 1) / planes_per_thread;
    count_ = line < in.spectra.lines ? min(planes_per_thread, run_begin + run_planes - first_) : 0;
  }

  /// Reads the right-hand side, and takes it through the launch's pass. Every thread of the block must call it.
  __device__ __forceinline__ void solve() {
    extern __shared__ double shared_memory[];
    SharedPartition<width>* const of_line = reinterpret_cast<SharedPartition<width>*>(shared_memory) + threadIdx.x;
    SharedPartition<width>& own = of_line[threadIdx.y * blockDim.x];
    if (count_ > 0) eliminate_interior(own);
    __syncthreads();
    if (count_ > 0 && threadIdx.y == 0) join(of_line);
    if (in_.pass == LinePass::eliminate) return;
    __syncthreads();
    if (count_ > 0) solve_interior(own);
  }

  /// Calls `visit(n, k, values)` for each plane k, which is the partition's nth.
  template <class Visit>
  __device__ __forceinline__ void for_each_plane(Visit visit) {
#pragma unroll
    for (int n = 0; n < planes_per_thread; ++n) {
      if (n < count_) visit(n, first_ + n, values_[n]);
    }
  }

  template <class Value>
  __device__ __forceinline__ void write(Real* plane, const Value (&values)[width]) const {
    Neighbours numbers;
    for (int m = 0; m < width; ++m) numbers.of[m] = values[m];
    *reinterpret_cast<Neighbours*>(plane + line_) = numbers;
  }

 private:
  template <class Value>
  __device__ __forceinline__ void read(const Real* plane, Value (&values)[width]) const {
    const Neighbours numbers = *reinterpret_cast<const Neighbours*>(plane + line_);
    for (int m = 0; m < width; ++m) values[m] = numbers.of[m];
  }

  __device__ __forceinline__ void read_rhs() {
    // A short partition reads its last plane again, so that no branch comes between the loads.
#pragma unroll
    for (int n = 0; n < planes_per_thread; ++n) read(in_.spectra.rhs + in_.spectra.place(plane(n), 0), values_[n]);
    if (width > 1 || in_.loads.weights == nullptr) return;  // A block between cuts has a matrix for each line.
    const auto line = static_cast<unsigned>(line_);
    const EndWeights weights = in_.loads.weights[line % in_.system.lines_per_row];
#pragma unroll
    for (int n = 0; n < planes_per_thread; ++n) {
      const int place = plane(n) * in_.y_modes + line / in_.system.lines_per_row;
      values_[n][0] += weights.low * in_.loads.low[place] + weights.high * in_.loads.high[place];
    }
  }

  __device__ int plane(int n) const { return first_ + min(n, count_ - 1); }
  __device__ Real off_diagonal(int n) const { return in_.system.rows[first_ + n].off_diagonal; }

  /// Shares the Schur complement and its right-hand sides. Of the factors it keeps only the inverses.
  __device__ __forceinline__ void eliminate_interior(SharedPartition<width>& shared) {
    SharedPartition<width> own{};
    if (first_ == 0) read(in_.spectra.rhs + in_.spectra.place(-1, 0), own.low);
    read_rhs();
    const double eigenvalue = in_.system.eigenvalue(line_);
    for_each_plane([&](int n, int k, const Real(&rhs)[width]) {
      const SchurComplement row = in_.system.rows[k].as_partition(eigenvalue);
      if (n == 0) {
        own.matrix = row;
        for (int m = 0; m < width; ++m) own.high[m] = rhs[m];
        return;
      }
      const Pivot<double> pivot = eliminate(own.matrix, row);
      inverses_[n - 1] = pivot.inverse;
      for (int m = 0; m < width; ++m)
        own.high[m] = rhs[m] + row.off_diagonal * forward_substitute(pivot, own.high[m], 0.0, own.low[m]);
    });
    shared = own;
  }

  /// Solves the reduced system of a line's partitions, as reduced_system.hpp does, as far as the pass goes.
  __device__ __forceinline__ void join(SharedPartition<width>* of_line) const {
    const auto partition = [&](int n) -> SharedPartition<width>& { return of_line[n * blockDim.x]; };
    SharedPartition<width> whole = partition(0);
    for (int n = 1; n < partitions_; ++n) {
      const SharedPartition<width> next = partition(n);
      const Pivot<double> pivot = partition(n - 1).pivot = eliminate(whole.matrix, next.matrix);
      for (int m = 0; m < width; ++m) {
        const double partial = forward_substitute(pivot, whole.high[m] + next.low[m], 0.0, whole.low[m]);
        partition(n - 1).high[m] = partial;
        whole.high[m] = next.high[m] + next.matrix.off_diagonal * partial;
      }
    }

    Real* const low = in_.interfaces.low + 2 * blockIdx.y * in_.spectra.lines;
    Real* const high = in_.interfaces.high + 2 * blockIdx.y * in_.spectra.lines;
    if (in_.pass == LinePass::eliminate) return write(low, whole.low), write(high, whole.high);
    if (in_.pass == LinePass::solve) {
      read(low, whole.low), read(high, whole.high);
    } else {
      const double inverse = inverse_of_closure(whole.matrix);
      for (int m = 0; m < width; ++m) whole.low[m] = whole.high[m] = (whole.low[m] + whole.high[m]) * inverse;
      write(low, whole.low);
    }

    for (int n = partitions_ - 1; n >= 0; --n) {
      for (int m = 0; m < width; ++m) {
        const double from_above = partition(n).matrix.off_diagonal * whole.high[m];
        partition(n).high[m] = whole.high[m];
        partition(n).low[m] = whole.high[m] =
            n == 0 ? whole.low[m]
                   : back_substitute(partition(n - 1).pivot, partition(n - 1).high[m], from_above, whole.low[m]);
      }
    }
  }

  /// With both interfaces known, this is the plain Thomas algorithm, which has no fill-in.
  __device__ __forceinline__ void solve_interior(const SharedPartition<width>& shared) {
    Real carried[width];
    for (int m = 0; m < width; ++m) carried[m] = shared.low[m];
#pragma unroll
    for (int n = 0; n < planes_per_thread - 1; ++n) {
      if (n + 1 >= count_) continue;
      for (int m = 0; m < width; ++m) {
        Real unused = 0;
        carried[m] = values_[n][m] =
            forward_substitute({inverses_[n], 0}, values_[n][m], off_diagonal(n) * carried[m], unused);
      }
    }
    for (int m = 0; m < width; ++m) carried[m] = shared.high[m];
#pragma unroll
    for (int n = planes_per_thread - 1; n >= 0; --n) {
      for (int m = 0; m < width; ++m) {
        if (n + 1 < count_)
          carried[m] = back_substitute<Real>({inverses_[n], 0}, values_[n][m], off_diagonal(n + 1) * carried[m], 0);
        values_[n][m] = carried[m];
      }
    }
  }

  const Lines<Real>& in_;
  Index line_;
  int first_, count_, partitions_;
  Real values_[planes_per_thread][width];
  Real inverses_[planes_per_thread];
};

template <class Real, int width>
__global__ __launch_bounds__(line_threads, width * sizeof(Real) > sizeof(double)
                                               ? 2
                                               : 3) void solve_lines(const __grid_constant__ Lines<Real> in) {
  Partition<Real, width> own(in, item_of_thread() * width);
  own.solve();
  if (in.pass == LinePass::eliminate) return;
  own.for_each_plane([&](int /*n*/, int k, const Real(&solution)[width]) {
    own.write(in.spectra.solution + in.spectra.place(k, 0), solution);
  });
}

/// Solves the lines of one piece of a row, and keeps only their sums over the x modes, for the end columns.
template <class Real>
__global__ __launch_bounds__(line_threads, 2) void solve_lines_for_ends(const __grid_constant__ Lines<Real> in,
                                                                        const EndWeights* weights, double* partials) {
  const unsigned pieces = gridDim.x / in.y_modes;
  const unsigned piece = blockIdx.x % pieces;
  const Index row = blockIdx.x / pieces;
  const unsigned x_modes = in.system.lines_per_row;
  double low[planes_per_thread]{};
  double high[planes_per_thread]{};
  for (unsigned first = piece * blockDim.x; first < x_modes; first += pieces * blockDim.x) {
    const unsigned mode = first + threadIdx.x;
    const EndWeights weight = weights[min(mode, x_modes - 1)];
    Partition<Real, 1> own(in, mode < x_modes ? row * x_modes + mode : in.spectra.lines);
    own.solve();
    own.for_each_plane([&](int n, int /*k*/, const Real(&solution)[1]) {
      low[n] += weight.multiplicity * weight.low * solution[0];
      high[n] += weight.multiplicity * weight.high * solution[0];
    });
  }

#pragma unroll
  for (int n = 0; n < planes_per_thread; ++n) {
    for (int reach = blockDim.x / 2; reach > 0; reach /= 2) {
      low[n] += __shfl_xor_sync(~0U, low[n], reach);
      high[n] += __shfl_xor_sync(~0U, high[n], reach);
    }
  }
  const Index column = Index{in.spectra.planes} * in.y_modes;
  Partition<Real, 1>(in, threadIdx.x == 0 ? 0 : in.spectra.lines)
      .for_each_plane([&](int n, int k, const auto& /*none*/) {
        partials[2 * piece * column + k * in.y_modes + row] = low[n];
        partials[(2 * piece + 1) * column + k * in.y_modes + row] = high[n];
      });
}

/// A functor for each y mode of each plane, which adds up the pieces that `solve_lines_for_ends` has left.
template <class Real>
struct AddPieces {
  const double* partials;
  Index pieces, count;
  EndColumns<Real> ends;

  __host__ __device__ void operator()(Index n) const {
    double low = 0;
    double high = 0;
    for (Index piece = 0; piece < pieces; ++piece) {
      low += partials[2 * piece * count + n];
      high += partials[(2 * piece + 1) * count + n];
    }
    ends.low[n] = low;
    ends.high[n] = high;
  }
};

}  // namespace a2::flow
