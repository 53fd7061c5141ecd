#include "kernels/flow/cpu/cpu_factors.hpp"

#include "base/saturating.hpp"

namespace a2::flow {

template <class Real>
Buffer<Pivot<Real>> SlabFactors<Real>::allocate(Allocator& allocator, const Modes& modes, Index planes) {
  return {allocator, "the Poisson solver's pivots",
          saturating_product(planes - 1, PivotTable<Real>(modes).per_plane())};
}

template <class Real>
SlabFactors<Real>::SlabFactors(Device& device, std::span<const TridiagonalRow> rows, const Modes& modes)
    : table_(modes), pivots_(allocate(device, modes, std::ssize(rows))) {
  table_.pivots = pivots_.data();
  const Index count = table_.per_plane();
  const std::vector<double> eigenvalues = modes.eigenvalues();
  const auto row = [&](Index k, Index m) { return rows[k].as_partition(eigenvalues[m * table_.lines_per_pivot]); };

  std::vector<SchurComplement> so_far(count);
  for (Index m = 0; m < count; ++m) so_far[m] = row(0, m);
  for (Index k = 1; k < std::ssize(rows); ++k) {
    for (Index m = 0; m < count; ++m)
      pivots_.data()[(k - 1) * count + m] = rounded<Real>(eliminate(so_far[m], row(k, m)));
  }
}

template class SlabFactors<float>;
template class SlabFactors<double>;

}  // namespace a2::flow
