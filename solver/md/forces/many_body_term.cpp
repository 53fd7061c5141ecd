// The term of a Stillinger-Weber or Tersoff potential. A rank sums the sites of its own atoms, and returns the forces
// on its ghosts to their ranks.
#include "kernels/device/for_each.hpp"
#include "kernels/md/many_body/neighbour_sums.hpp"
#include "solver/md/forces/force_term.hpp"

namespace a2::md {
namespace {

/// The owner of a `ParameterTable`.
template <class Real, class Row>
class DeviceParameters {
  using Table = ParameterTable<Real, Row>;

 public:
  DeviceParameters(Device& device, const std::vector<Row>& exact, int types) {
    std::vector<TableRow<Real, Table::width>> rows(exact.size());
    for (std::size_t n = 0; n < rows.size(); ++n) std::ranges::copy(as_doubles(exact[n]), rows[n].numbers.begin());
    rows_ = {device, "the many-body potential's parameters", rows};
    view_ = {rows_.data(), rows.front(), static_cast<Real>(types)};
  }

  const Table& view() const { return view_; }

 private:
  Buffer<TableRow<Real, Table::width>> rows_;
  Table view_;
};

/// The neighbours' sums of one kind of result, and their way back to their atoms.
template <class Result>
class NeighbourSums {
  static constexpr int width = std::tuple_size_v<Result>;

 public:
  explicit NeighbourSums(const ForceInputs& inputs) : inputs_(inputs), exchange_(inputs.context, "sums on ghosts") {}

  static void count_memory(MemoryTally& tally, const ExpectedCounts& expected) {
    decltype(sums_)().reserve(tally, "the sums on neighbours", width * expected.packed());
    decltype(exchange_)::count_boxes(tally, expected.ranks, expected.received_ghosts);
  }

  /// Makes room after a list build, collectively.
  void resize(const PackedLayout& layout, const comm::Traffic& returning) {
    layout_ = layout;
    sums_.reserve(inputs_.device(), "the sums on neighbours", Index{width} * layout.count());
    exchange_.resize(returning);
  }

  ExactSum* data() const { return sums_.data(); }

  /// Adds the sums to their atoms' results, collectively.
  void add_to(Result* results) {
    Device& device = inputs_.device();
    const Domain& domain = inputs_.domain;
    device.phases().enter("exchange");
    for_each(device, layout_.ghosts,
             ReturnGhostSums<Result>{data(), layout_.first_ghost(), domain.ghosts(),
                                     domain.sorted_ghosts().order.data(), exchange_.outbox()});
    exchange_.start();
    exchange_.finish();
    const std::span<const Image> images = domain.sent_images();
    for_each(device, std::ssize(images), AddReturnedSums<Result>{data(), images.data(), exchange_.inbox()});
    for_each(device, layout_.atoms, TakeNeighbourSums<Result>{data(), results});
  }

 private:
  ForceInputs inputs_;
  PackedLayout layout_{};
  Buffer<ExactSum> sums_;
  comm::AllToAll<Result> exchange_;
};

template <class Real, class Style, class Pair, class Triplet>
class ManyBodyTerm final : public ForceTerm {
 public:
  ManyBodyTerm(const ForceInputs& inputs, PairLists<Real>& lists, const ManyBodyRows<Pair, Triplet>& rows)
      : inputs_(inputs),
        lists_(lists),
        pairs_(inputs.device(), rows.pairs, inputs.md.system.cell.types),
        triplets_(inputs.device(), rows.triplets, inputs.md.system.cell.types),
        forces_(inputs) {}

  void adapt_to_new_lists() override {
    returning_ = {inputs_.context, inputs_.domain.ghost_traffic().received};
    forces_.resize(lists_.packed(), returning_);
  }

  void compute_nonlocal(Thermo thermo) override {
    PairSums* const sums = thermo != Thermo::skipped ? &inputs_.controls->energies.nonlocal_pairs : nullptr;
    sum(forces_, inputs_.domain.atoms().forces, sums, {});
  }

  void tally(const TallyRequest& request) override {
    if (!tallies_) tallies_.emplace(inputs_);
    tallies_->resize(lists_.packed(), returning_);
    sum(*tallies_, request.tallies, nullptr, request.partition);
  }

 private:
  template <class Result>
  void sum(NeighbourSums<Result>& of_neighbours, Result* results, PairSums* sums, Partition partition) {
    const auto cutoff = static_cast<Real>(inputs_.md.potential.cutoff);
    lists_.sum_sites(SitePass<Real, Result>{lists_.packed(), cutoff, inputs_.controls, results, of_neighbours.data(),
                                            sums, partition},
                     Style{pairs_.view(), triplets_.view()});
    of_neighbours.add_to(results);
  }

  ForceInputs inputs_;
  PairLists<Real>& lists_;
  DeviceParameters<Real, Pair> pairs_;
  DeviceParameters<Real, Triplet> triplets_;
  comm::Traffic returning_;  ///< The ghosts' traffic, the other way.
  NeighbourSums<Xyz> forces_;
  std::optional<NeighbourSums<Tally>> tallies_;
};

}  // namespace

template <class Real>
std::unique_ptr<ForceTerm> make_many_body_term(const ForceInputs& inputs, PairLists<Real>& lists) {
  const auto make =
      [&]<class Pair, class Triplet>(const ManyBodyRows<Pair, Triplet>& rows) -> std::unique_ptr<ForceTerm> {
    using Style = std::conditional_t<std::is_same_v<Pair, TersoffPair>, Tersoff<Real>, StillingerWeber<Real>>;
    return std::make_unique<ManyBodyTerm<Real, Style, Pair, Triplet>>(inputs, lists, rows);
  };
  return std::visit(make, *inputs.md.potential.many_body);
}

void count_many_body_term_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  NeighbourSums<Xyz>::count_memory(tally, expected);
  if (md.needs_tallies()) NeighbourSums<Tally>::count_memory(tally, expected);
}

template std::unique_ptr<ForceTerm> make_many_body_term(const ForceInputs&, PairLists<float>&);
template std::unique_ptr<ForceTerm> make_many_body_term(const ForceInputs&, PairLists<double>&);

}  // namespace a2::md
