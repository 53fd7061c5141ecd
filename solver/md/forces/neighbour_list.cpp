#include "solver/md/forces/neighbour_list.hpp"

namespace a2::md {

template <class Real>
Search ListInputs<Real>::search(Neighbours neighbours, bool is_half) const {
  const auto binned = [&](const SortedItems& sorted, Neighbours kind, int first_cluster) {
    const bool is_listed = neighbours == kind || neighbours == Neighbours::all;
    return Binned{sorted.grid, is_listed ? sorted.starts.data() : nullptr, first_cluster};
  };
  const int first_ghost = PackedLayout{domain.atoms().count, 0}.first_ghost();
  const Region inside = domain.space().inscribed_region();
  const Xyz margin{domain.ghost_range(), domain.ghost_range(), domain.ghost_range()};
  return {domain.atoms(),
          binned(domain.sorted_atoms(), Neighbours::atoms, 0),
          binned(domain.sorted_ghosts(), Neighbours::ghosts, first_ghost / cluster_size),
          is_half,
          ranges.outer(),
          inside.low + margin,
          inside.low + inside.size - margin};
}

template struct ListInputs<float>;
template struct ListInputs<double>;

}  // namespace a2::md
