// A GPU's neighbour list: the owner of an `AtomList`.
#include <fmt/core.h>

#include "base/errors.hpp"
#include "kernels/md/neighbours/gpu_search.hpp"
#include "solver/md/forces/neighbour_list.hpp"

namespace a2::md {
namespace {

template <class Real>
class GpuNeighbourList final : public NeighbourList<Real> {
 public:
  GpuNeighbourList(Device* gpu, const MdCase& md, Neighbours neighbours)
      : gpu_(gpu), neighbours_(neighbours), lanes_(AtomList::lanes_for(md.atoms_within(md.ranges.inner()))) {}

  void reserve(Allocator& allocator, Index atoms, Index entries) override {
    offsets_.reserve(allocator, "a neighbour list", ceil_div(atoms, cluster_size));
    counts_.reserve(allocator, "a neighbour list", ceil_div(atoms, cluster_size));
    entries_.reserve(allocator, "a neighbour list", entries);
  }

  void build(const ListInputs<Real>& inputs, Index* needed) override {
    if (inputs.packed.count() > 1 << bits_of_packed_index)
      throw OutOfMemory(fmt::format("a GPU can hold 2^{} atoms and ghosts at most", bits_of_packed_index));
    reserve(*gpu_, inputs.packed.atoms, 0);
    pruning_ = inputs.first_pruning(AtomList{offsets_.data(), entries_.data(), counts_.data(), lanes_});
    gpu_->phases().enter("searching");
    if constexpr (with_cuda)
      search_on_gpu(*gpu_, inputs.search(neighbours_, false), inputs.bonded, pruning_, {needed, entries_.size()});
    next_pass_ = Prunes::always;
  }

  bool confirm(Index needed) override {
    if (needed <= entries_.size()) return true;
    reserve(*gpu_, 0, needed);
    return false;
  }

  void prune() override {
    if (next_pass_ == Prunes::never) next_pass_ = Prunes::if_due;
  }

  void sum(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, Thermo thermo) override {
    const AtomPairPass<Real> with_list{pass, pruning_.list, std::exchange(next_pass_, Prunes::never), pruning_.inner};
    if constexpr (with_cuda) sum_pairs_on_gpu(*gpu_, with_list, evaluator, thermo);
  }

  void tally(const PairPass<Real>& pass, const PairEvaluator<Real>& evaluator, const TallyRequest& request) override {
    if constexpr (with_cuda) tally_pairs_on_gpu(*gpu_, pass, pruning_.list, evaluator, request);
  }

  void sum_sites(const AnySitePass<Real>& pass, const ManyBodyStyle<Real>& style) override {
    const auto sum = [&, prunes = std::exchange(next_pass_, Prunes::never)](const auto& chosen) {
      if constexpr (with_cuda) sum_sites_on_gpu(*gpu_, chosen, pruning_.list, prunes, pruning_.inner, style);
    };
    std::visit(sum, pass);
  }

  void count_pairs(const PairHistogram& histogram) override {
    if constexpr (with_cuda) count_pairs_on_gpu(*gpu_, pruning_.packed, pruning_.list, histogram);
  }

 private:
  Device* gpu_;
  Neighbours neighbours_;
  int lanes_;
  Buffer<Index> offsets_;
  Buffer<AtomEntry> entries_;
  Buffer<Layers> counts_;
  Pruning<Real, AtomList> pruning_{};
  Prunes next_pass_ = Prunes::never;
};

}  // namespace

template <class Real>
std::unique_ptr<NeighbourList<Real>> make_gpu_neighbour_list(Device* device, const MdCase& md, Neighbours neighbours) {
  return std::make_unique<GpuNeighbourList<Real>>(device, md, neighbours);
}

template std::unique_ptr<NeighbourList<float>> make_gpu_neighbour_list(Device*, const MdCase&, Neighbours);
template std::unique_ptr<NeighbourList<double>> make_gpu_neighbour_list(Device*, const MdCase&, Neighbours);

}  // namespace a2::md
