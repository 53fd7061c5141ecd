#include <bit>

#include "kernels/flow/cuda/poisson/thomas_kernels.cuh"

namespace a2::flow {

/// The inputs and the blocks of one pass.
template <class Real>
struct ThomasSolver<Real>::Launch {
  Launch(const ThomasSolver& solver, LinePass pass)
      : stream(as_cuda(solver.gpu_).stream()),
        runs(solver.buffers_.runs),
        lines{.spectra = solver.spectra_,
              .system = solver.buffers_.coefficients.system(),
              .pass = pass,
              .run_length = static_cast<int>(ceil_div(solver.spectra_.planes, runs)),
              .interfaces = runs > 1 ? solver.between_runs().interfaces(0) : solver.spectra_.interfaces(),
              .loads = solver.loads_,
              .y_modes = solver.buffers_.modes.rows()},
        pairs_lines(solver.buffers_.modes.halved.periodic) {
    const unsigned partitions = ceil_div(lines.run_length, planes_per_thread);
    const unsigned lanes = std::min<unsigned>(warp_size, line_threads / std::bit_ceil(partitions));
    threads = dim3(lanes, round_up(partitions, warp_size / lanes));
  }

  template <int width>
  LaunchShape shape(Index blocks) const {
    return {dim3(blocks, runs), threads, static_cast<int>(threads.x * threads.y * sizeof(SharedPartition<width>))};
  }

  /// The real and imaginary parts of a Fourier mode have one matrix, which a thread then factors once for both.
  void solve_all() const {
    const Index count = lines.spectra.lines;
    if (pairs_lines) return launch(solve_lines<Real, 2>, shape<2>(ceil_div(count / 2, threads.x)), stream, lines);
    launch(solve_lines<Real, 1>, shape<1>(ceil_div(count, threads.x)), stream, lines);
  }

  cudaStream_t stream;
  Index runs;
  Lines<Real> lines;
  bool pairs_lines;
  dim3 threads;
};

template <class Real>
ThomasSolver<Real>::ThomasSolver(Device& gpu, SlabSpectra<Real> spectra, const Grid& grid, const Subdomain& part)
    : gpu_(gpu),
      spectra_(spectra),
      buffers_(gpu, grid, part, as_cuda(gpu).size()),
      solves_whole_lines_(buffers_.runs == 1 && part.x.size() == grid.x.cells() && part.z.size() == grid.z.cells()) {
  buffers_.coefficients.fill(gpu, grid.tridiagonal_rows(part.z), buffers_.modes);
  std::vector<Index> cuts;
  for (Index run = 0; run <= buffers_.runs; ++run)
    cuts.push_back(std::min<Index>(run * ceil_div(spectra.planes, buffers_.runs), spectra.planes));
  buffers_.factors.set_cuts(gpu, cuts);
  const ReducedFactors& factors = buffers_.factors.factors();
  for_each(gpu, factors.matrices.count(),
           FactorReducedSystem<PoissonSystem>{buffers_.coefficients.system(), factors, nullptr});
}

template <class Real>
void ThomasSolver<Real>::eliminate_with_loads(const EndColumns<Real>& loads) {
  loads_ = loads;
  Launch(*this, LinePass::eliminate).solve_all();
  for_each(gpu_, between_runs().lines(), ForwardSubstituteReduced<Real>{between_runs()});
}

template <class Real>
void ThomasSolver<Real>::back_substitute() {
  for_each(gpu_, between_runs().lines(), BackSubstituteReduced<Real>{between_runs()});
  Launch(*this, solves_whole_lines_ ? LinePass::whole : LinePass::solve).solve_all();
}

template <class Real>
void ThomasSolver<Real>::solve_for_ends(const EndColumns<Real>& pressures) {
  for_each(gpu_, between_runs().lines(), BackSubstituteReduced<Real>{between_runs()});
  const Launch pass(*this, LinePass::solve);
  double* const partials = buffers_.partial_ends.data();
  launch(solve_lines_for_ends<Real>, pass.template shape<1>(buffers_.pieces * buffers_.modes.rows()), pass.stream,
         pass.lines, pressures.weights, partials);
  const Index count = Index{spectra_.planes} * buffers_.modes.rows();
  for_each(gpu_, count, AddPieces<Real>{partials, buffers_.pieces, count, pressures});
}

template class ThomasSolver<float>;
template class ThomasSolver<double>;

}  // namespace a2::flow
