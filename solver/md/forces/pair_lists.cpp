#include "solver/md/forces/pair_lists.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::md {

template <class Real>
auto PairLists<Real>::make_lists(Device* device, const MdCase& md, bool on_gpu, int ranks) -> std::array<List, 2> {
  const auto make = on_gpu ? make_gpu_neighbour_list<Real> : make_cpu_neighbour_list<Real>;
  if ((on_gpu && ranks == 1) || md.potential.many_body) return {nullptr, make(device, md, Neighbours::all)};
  return {make(device, md, Neighbours::atoms), make(device, md, Neighbours::ghosts)};
}

template <class Real>
PairLists<Real>::PairLists(const ForceInputs& inputs)
    : inputs_(inputs),
      lists_(make_lists(&inputs.device(), inputs.md, inputs.device().is_gpu(), inputs.context.size())),
      report_(inputs.device(), "a list build's report", 1),
      report_on_host_(inputs.device(), "a list build's report", 1, Placement::host) {}

template <class Real>
void PairLists<Real>::count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  decltype(records_)().reserve(tally, "the packed coordinates", expected.packed());
  // Only the total of the two lists' entries is known, and only that matters.
  const auto [local, nonlocal] = make_lists(nullptr, md, tally.is_gpu(), expected.ranks);
  if (local) local->reserve(tally, expected.atoms, 0);
  nonlocal->reserve(tally, expected.atoms, expected.list_entries);
}

template <class Real>
void PairLists<Real>::build(const ListRanges& ranges) {
  Device& device = inputs_.device();
  BuildReport* const report = report_.data();
  const BuildReport& on_host = *report_on_host_.data();
  cutoff_ = static_cast<Real>(ranges.cutoff);
  device.zero(report, sizeof(BuildReport));
  inputs_.molecules.find_partners(&report->partners);
  lay_out_coordinates();
  place_atoms();
  place_ghosts();

  const ListInputs<Real> inputs{inputs_.domain, inputs_.molecules.bonded_view(), packed_, ranges,
                                &inputs_.controls->displacement};
  for (bool is_complete = false; !is_complete;) {  // The last lists' memory usually serves.
    for (std::size_t n = 0; n < lists_.size(); ++n) {
      if (lists_[n]) lists_[n]->build(inputs, &report->entries[n]);
    }
    device.copy(report_on_host_.data(), report, sizeof(BuildReport));
    device.wait();
    is_complete = true;
    for (std::size_t n = 0; n < lists_.size(); ++n) is_complete &= !lists_[n] || lists_[n]->confirm(on_host.entries[n]);
    if (!is_complete) device.zero(&report->entries, sizeof(report->entries));
  }
  inputs_.molecules.confirm(on_host.partners);
}

template <class Real>
void PairLists<Real>::lay_out_coordinates() {
  const Domain& domain = inputs_.domain;
  const PackedLayout layout{domain.atoms().count, domain.ghost_count()};
  const auto& [low, size] = domain.occupied();
  // Ghosts start within their range of the brick's faces, and move less than that while the lists last.
  const Box space = domain.space();
  const Xyz with_ghosts = space.widened(2 * domain.ghost_range()).bounding_region().size - space.bounding_region().size;
  const double extent = std::ranges::max(size + with_ghosts) / 2 * (1 + most_strain_between_lists);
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
  if (const List& chosen = list(locality)) chosen->prune();
}

template <class Real>
void PairLists<Real>::sum(Locality locality, const PairEvaluator<Real>& evaluator, const PairArrays<Real>& arrays,
                          Thermo thermo) {
  const List& chosen = list(locality);
  if (!chosen) return;
  Energies& energies = inputs_.controls->energies;
  PairSums* const sums = locality == Locality::local ? &energies.local_pairs : &energies.nonlocal_pairs;
  const bool adds = locality == Locality::nonlocal && list(Locality::local);
  inputs_.device().phases().enter("forces");
  chosen->sum(
      {packed_, cutoff_, &inputs_.controls->displacement, arrays, adds, thermo != Thermo::skipped ? sums : nullptr},
      evaluator, thermo);
}

template <class Real>
void PairLists<Real>::tally(const PairEvaluator<Real>& evaluator, const Real* scalars, const TallyRequest& request) {
  for (const List& each : lists_) {
    if (each) each->tally({packed_, cutoff_, nullptr, {.scalars = scalars}, true, nullptr}, evaluator, request);
  }
}

template <class Real>
void PairLists<Real>::sum_sites(const AnySitePass<Real>& pass, const ManyBodyStyle<Real>& style) {
  inputs_.device().phases().enter("forces");
  list(Locality::nonlocal)->sum_sites(pass, style);
}

template <class Real>
void PairLists<Real>::count_pairs(const PairHistogram& histogram) {
  for (const List& each : lists_) {
    if (each) each->count_pairs(histogram);
  }
}

template class PairLists<float>;
template class PairLists<double>;

}  // namespace a2::md
