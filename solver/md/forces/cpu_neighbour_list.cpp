// A CPU's neighbour list, by clusters. Its pairs among the rank's own atoms are a half list.
#include "kernels/device/for_each.hpp"
#include "kernels/md/bonded/exclusions.hpp"
#include "kernels/md/cpu/verlet_list.hpp"
#include "solver/md/forces/neighbour_list.hpp"

namespace a2::md {
namespace {

template <class Real>
class CpuNeighbourList final : public NeighbourList<Real> {
 public:
  CpuNeighbourList(Device* cpu, const MolecularTopology& topology, Neighbours neighbours)
      : cpu_(cpu),
        neighbours_(neighbours),
        words_per_atom_(neighbours != Neighbours::ghosts || topology.most_excluded > 1
                            ? PairList::words_for(topology.most_excluded)
                            : 0) {}

  void reserve(Allocator& allocator, Index atoms, Index entries) override {
    const Index clusters = ceil_div(atoms, cluster_size);
    offsets_.reserve(allocator, "a neighbour list", clusters + 1);
    counts_.reserve(allocator, "a neighbour list", clusters);
    entries_.reserve(allocator, "a neighbour list", entries);
    exclusion_masks_.reserve(allocator, "a neighbour list", clusters * cluster_size * words_per_atom_);
    // A row of four for each packed index before the ghosts, which include the empty cluster's.
    if (is_half()) from_other_lists_.reserve(allocator, "a neighbour list", 4 * (clusters + 1) * cluster_size);
  }

  void build(const ListInputs<Real>& inputs, Index* /*needed*/) override {
    const PackedCoordinates<Real>& packed = inputs.packed;
    const Search search = inputs.search(neighbours_, is_half());
    cpu_->phases().enter("searching");
    for (Index needed = 0;;) {  // The last list's memory usually serves.
      reserve(*cpu_, packed.atoms, needed);
      needed = search_on_cpu(search, view(), entries_.size());
      if (needed <= entries_.size()) break;
    }
    const Range listed{neighbours_ == Neighbours::ghosts ? packed.first_ghost() : 0,
                       neighbours_ == Neighbours::atoms ? packed.atoms : packed.count()};
    if (words_per_atom_ > 0) for_each_on_cpu(packed.local_clusters(), SetExclusionMasks{inputs.bonded, view(), listed});
    pruning_ = inputs.first_pruning(view());
    prune_now();
    pruning_.is_first = false;
  }

  bool confirm(Index /*needed*/) override { return true; }

  void prune() override {
    if (pruning_.displacement->must_prune) prune_now();
  }

  void sum(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, Thermo /*thermo*/) override {
    if (pass.displacement->is_stale) return;
    const ClusterPairPass<Real> with_list{pass, view(), from_other_lists_.data()};
    if (!evaluator.is_costly()) return sum_pairs_on_cpu(with_list, evaluator);
    if (!std::exchange(has_list_by_atom_, true)) by_atom_.build(pruning_);
    by_atom_.sum(with_list, evaluator);
  }

  void tally(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, const TallyRequest& request) override {
    tally_pairs_on_cpu(pass, view(), evaluator, request);
  }

  void sum_sites(const AnySitePass<Real>& pass, const ManyBodyStyle<Real>& style) override {
    if (pruning_.displacement->is_stale) return;
    std::visit([&](const auto& chosen) { sum_sites_on_cpu(chosen, view(), style); }, pass);
  }

  void count_pairs(const PairHistogram& histogram) override {
    for_each_on_cpu(pruning_.packed.atoms, CountPairs<Real>{pruning_.packed, view(), histogram});
  }

 private:
  bool is_half() const { return neighbours_ == Neighbours::atoms; }

  PairList view() const {
    return {offsets_.data(), entries_.data(), counts_.data(), exclusion_masks_.data(), words_per_atom_, is_half()};
  }

  void prune_now() {
    cpu_->phases().enter("pruning");
    prune_on_cpu(pruning_);
    has_list_by_atom_ = false;
  }

  Device* cpu_;
  Neighbours neighbours_;
  int words_per_atom_;  ///< The length of an atom's exclusion mask; 0 if the list can exclude nothing.
  Buffer<Index> offsets_;
  Buffer<int> entries_;
  Buffer<Layers> counts_;
  Buffer<std::uint32_t> exclusion_masks_;
  Buffer<Real> from_other_lists_;
  Pruning<Real> pruning_{};
  VerletList<Real> by_atom_;
  bool has_list_by_atom_ = false;  ///< Whether `by_atom_` has been built since the last pruning.
};

}  // namespace

template <class Real>
std::unique_ptr<NeighbourList<Real>> make_cpu_neighbour_list(Device* device, const MdCase& md, Neighbours neighbours) {
  return std::make_unique<CpuNeighbourList<Real>>(device, md.topology, neighbours);
}

template std::unique_ptr<NeighbourList<float>> make_cpu_neighbour_list(Device*, const MdCase&, Neighbours);
template std::unique_ptr<NeighbourList<double>> make_cpu_neighbour_list(Device*, const MdCase&, Neighbours);

}  // namespace a2::md
