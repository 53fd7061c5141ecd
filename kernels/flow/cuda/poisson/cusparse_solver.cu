// Cyclic reduction on a slab's interior planes, by cuSPARSE. It solves them as if both interfaces were zero. The
// interfaces' true pressures are added afterwards, through each line's response to a unit value on either: its spikes.
#include <cusparse.h>

#include "kernels/device/cuda/launch.cuh"
#include "kernels/flow/cuda/poisson/line_solver.hpp"

namespace a2::flow {
namespace {

void check(cusparseStatus_t status, std::string_view action) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw_out_of_gpu_memory("cuSPARSE was " + std::string(action));
  throw std::runtime_error("cuSPARSE failed while " + std::string(action) + ": " + cusparseGetErrorString(status));
}

/// A slab's spectrum, and the arrays that hold its lines contiguously, as cuSPARSE wants: [line][interior plane].
template <class Real>
struct ContiguousLines {
  SlabSpectra<Real> spectra;
  int interior;
  double low_off_diagonal;
  double high_off_diagonal;
  double* solution;
  const double* low_spike;
  const double* high_spike;
};

template <class Real>
__global__ void gather_lines(ContiguousLines<Real> lines) {
  const Index n = item_of_thread();
  if (n >= lines.spectra.lines * lines.interior) return;
  lines.solution[n] = lines.spectra.rhs[lines.spectra.place(n % lines.interior, n / lines.interior)];
}

template <class Real>
__global__ void find_interface_rhs(ContiguousLines<Real> lines) {
  const SlabSpectra<Real>& spectra = lines.spectra;
  const Index line = item_of_thread();
  if (line >= spectra.lines) return;
  const double* solution = lines.solution + line * lines.interior;
  spectra.interfaces().low[line] = spectra.rhs[spectra.place(-1, line)] + lines.low_off_diagonal * solution[0];
  spectra.interfaces().high[line] =
      spectra.rhs[spectra.place(lines.interior, line)] + lines.high_off_diagonal * solution[lines.interior - 1];
}

template <class Real>
__global__ void scatter_lines(ContiguousLines<Real> lines) {
  const Index n = item_of_thread();
  if (n >= lines.spectra.lines * lines.interior) return;
  const Index line = n / lines.interior;
  const Interfaces<Real> interfaces = lines.spectra.interfaces();
  lines.spectra.solution[lines.spectra.place(n % lines.interior, line)] =
      lines.solution[n] + lines.low_spike[n] * interfaces.low[line] + lines.high_spike[n] * interfaces.high[line];
}

template <class Real>
class CusparseSolver final : public LineSolver {
 public:
  CusparseSolver(Device& gpu, SlabSpectra<Real> spectra, std::span<const TridiagonalRow> rows, const Modes& modes)
      : stream_(as_cuda(gpu).stream()),
        interior_(spectra.planes - 1),
        count_(static_cast<int>(spectra.lines)),
        buffers_(gpu, spectra.lines, spectra.planes),
        lines_{spectra,
               interior_,
               rows.front().off_diagonal,
               rows.back().off_diagonal,
               buffers_.solution.data(),
               buffers_.low_spike.data(),
               buffers_.high_spike.data()} {
    upload_systems(gpu, rows, modes.eigenvalues());

    cusparseHandle_t handle = nullptr;
    check(cusparseCreate(&handle), "starting");
    handle_.reset(handle);
    check(cusparseSetStream(handle, stream_), "choosing a stream");
    std::size_t bytes = 0;
    check(cusparseDgtsv2StridedBatch_bufferSizeExt(handle, interior_, buffers_.lower.data(), buffers_.diagonal.data(),
                                                   buffers_.upper.data(), lines_.solution, count_, interior_, &bytes),
          "sizing its work area");
    work_area_ = Buffer<std::byte>(gpu, "cuSPARSE's work area", static_cast<Index>(bytes) + 1);  // It may not be null.

    solve(buffers_.low_spike);
    solve(buffers_.high_spike);
  }

  std::string_view name() const override { return "cuSPARSE cyclic reduction"; }
  bool applies_cosines() const override { return false; }
  bool solves_whole_lines() const override { return false; }

  void eliminate() override {
    launch(gather_lines<Real>, thread_per_item(buffers_.solution.size()), stream_, lines_);
    solve(buffers_.solution);
    launch(find_interface_rhs<Real>, thread_per_item(count_), stream_, lines_);
  }

  void back_substitute() override {
    launch(scatter_lines<Real>, thread_per_item(buffers_.solution.size()), stream_, lines_);
  }

 private:
  /// Fills the three diagonals, and the spikes with their right-hand sides.
  void upload_systems(Device& gpu, std::span<const TridiagonalRow> rows, const std::vector<double>& eigenvalues) const {
    const auto fill = [&](const Buffer<double>& array, const auto& entry) {
      std::vector<double> values;
      for (const double eigenvalue : eigenvalues) {
        for (int k = 0; k < interior_; ++k) values.push_back(entry(k, eigenvalue));
      }
      gpu.copy(array.data(), values.data(), array.bytes());
      gpu.wait();
    };
    const int last = interior_ - 1;
    fill(buffers_.lower, [&](int k, double) { return k > 0 ? -rows[k].off_diagonal : 0; });
    fill(buffers_.upper, [&](int k, double) { return k < last ? -rows[k + 1].off_diagonal : 0; });
    fill(buffers_.diagonal, [&](int k, double eigenvalue) {
      return rows[k].off_diagonal + rows[k + 1].off_diagonal + eigenvalue * rows[k].height;
    });
    fill(buffers_.low_spike, [&](int k, double) { return k == 0 ? lines_.low_off_diagonal : 0; });
    fill(buffers_.high_spike, [&](int k, double) { return k == last ? lines_.high_off_diagonal : 0; });
  }

  /// Solves in place. No matrix is singular, since every line is coupled to its high interface.
  void solve(const Buffer<double>& values) {
    check(cusparseDgtsv2StridedBatch(handle_.get(), interior_, buffers_.lower.data(), buffers_.diagonal.data(),
                                     buffers_.upper.data(), values.data(), count_, interior_, work_area_.data()),
          "solving tridiagonal systems");
  }

  cudaStream_t stream_;
  int interior_;
  int count_;
  CyclicReductionBuffers buffers_;
  ContiguousLines<Real> lines_;
  Buffer<std::byte> work_area_;
  Owned<cusparseHandle_t, cusparseDestroy> handle_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineSolver> make_cusparse_solver(Device& gpu, SlabSpectra<Real> spectra,
                                                 std::span<const TridiagonalRow> rows, const Modes& modes) {
  return std::make_unique<CusparseSolver<Real>>(gpu, spectra, rows, modes);
}

template std::unique_ptr<LineSolver> make_cusparse_solver(Device&, SlabSpectra<float>, std::span<const TridiagonalRow>,
                                                          const Modes&);
template std::unique_ptr<LineSolver> make_cusparse_solver(Device&, SlabSpectra<double>, std::span<const TridiagonalRow>,
                                                          const Modes&);

}  // namespace a2::flow
