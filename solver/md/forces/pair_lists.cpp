#include "solver/md/forces/pair_lists.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::md {
namespace {

bool has_local_list(int ranks, const Allocator& processor) { return ranks > 1 || !processor.is_gpu(); }

}  // namespace

template <class Real>
PairLists<Real>::PairLists(const ForceInputs& inputs) : inputs_(inputs) {
  Device& device = inputs.device();
  if (has_local_list(inputs.context.size(), device)) local_.emplace(device, Neighbours::atoms);
  nonlocal_.emplace(device, local_ ? Neighbours::ghosts : Neighbours::all);
}

template <class Real>
void PairLists<Real>::count_memory(MemoryTally& tally, const MolecularTopology& topology,
                                   const ExpectedCounts& expected) {
  decltype(records_)().reserve(tally, "the packed coordinates", expected.packed());
  const auto count_list = [&](Neighbours neighbours, Index entries) {
    NeighbourList<Real>::count_memory(tally, neighbours, topology, expected.atoms, entries);
  };
  if (!has_local_list(expected.ranks, tally)) return count_list(Neighbours::all, expected.list_entries);
  // Only the total of the two lists' entries is known, and only that matters.
  count_list(Neighbours::atoms, expected.list_entries);
  count_list(Neighbours::ghosts, 0);
}

template <class Real>
void PairLists<Real>::build(const ListRanges& ranges) {
  inputs_.molecules.find_partners();
  lay_out_coordinates();
  place_atoms();
  place_ghosts();
  for (List* list : {&local_, &nonlocal_}) {
    if (!*list) continue;
    (*list)->build(inputs_.domain, inputs_.molecules.bonded_view(), inputs_.md.topology, packed_, ranges,
                   &inputs_.controls->displacement);
  }
}

template <class Real>
void PairLists<Real>::lay_out_coordinates() {
  const Domain& domain = inputs_.domain;
  const PackedLayout layout{domain.atoms().count, domain.ghost_count()};
  const auto& [low, size] = domain.occupied();
  // Ghosts start within their range, and move less than that while the lists last.
  const double extent = (std::ranges::max(size) / 2 + 2 * domain.ghost_range()) * (1 + most_strain_between_lists);
  records_.reserve(inputs_.device(), "the packed coordinates", layout.count());
  packed_ = {layout, records_.data(), extent / coordinate_reach, coordinate_reach / extent,
             domain.bricks().box.fractions(low + 0.5 * size)};
}

template <class Real>
void PairLists<Real>::place_atoms() {
  for_each(inputs_.device(), packed_.first_ghost(),
           PlaceAtoms<Real>{packed_, inputs_.domain.atoms(), inputs_.controls});
}

template <class Real>
void PairLists<Real>::place_ghosts() {
  const Domain& domain = inputs_.domain;
  for_each(inputs_.device(), packed_.count() - packed_.first_ghost(),
           PlaceGhosts<Real>{packed_, domain.ghosts(), domain.sorted_ghosts().order.data(), inputs_.controls});
}

template <class Real>
void PairLists<Real>::prune(Locality locality) {
  if (List& chosen = list(locality)) chosen->prune();
}

template <class Real>
void PairLists<Real>::sum(Locality locality, const PairEvaluator<Real>& evaluator, const PairArrays<Real>& arrays,
                          Thermo thermo) {
  Energies& energies = inputs_.controls->energies;
  PairSums* const sums = locality == Locality::local ? &energies.local_pairs : &energies.nonlocal_pairs;
  if (List& chosen = list(locality)) chosen->sum(evaluator, arrays, thermo == Thermo::summed ? sums : nullptr);
}

template <class Real>
void PairLists<Real>::count_pairs(const PairHistogram& histogram) {
  for (const List* list : {&local_, &nonlocal_}) {
    if (*list) for_each(inputs_.device(), packed_.atoms, CountPairs<Real>{packed_, (*list)->view(), histogram});
  }
}

template class PairLists<float>;
template class PairLists<double>;

}  // namespace a2::md
