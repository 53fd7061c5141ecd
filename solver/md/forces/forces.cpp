#include "solver/md/forces/forces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solver/md/case/forces/screening.hpp"
#include "solver/md/cost/pme_workload.hpp"
#include "solver/md/domain/compactness.hpp"
#include "solver/md/forces/force_term.hpp"
#include "solver/md/pme/pme.hpp"

namespace a2::md {
namespace {

/// Refuses a PME grid that would not fit. A box that boils away grows without end, and a host that runs out of memory
/// kills the run with no message.
void check_pme_fits(comm::ParallelContext& context, const PmePlan& pme) {
  const bool on_gpu = context.device().is_gpu();
  const comm::Communicator& ranks = context.ranks();
  const auto island = static_cast<int>(context.topology().islands().front().size());
  const double sharers = on_gpu ? 1 : static_cast<double>(ranks.size()) / ranks.count_nodes();
  const double needed = sharers * pme_bytes(pme, island, on_gpu ? MemoryTally::On::gpu : MemoryTally::On::cpu);
  const auto available = static_cast<double>(std::ranges::min(ranks.all_gather(context.device().free_bytes())));
  if (needed <= available) return;
  throw SimulationError(fmt::format(
      "the box has grown to {:.4g}, where coulomb.accuracy takes a PME grid of {}. That needs {} of memory, and {} is "
      "free. If the box is not meant to grow so, raise the barostat's pressure.",
      fmt::join(pme.bricks.box.lengths(), " x "), fmt::join(pme.ewald.points, " x "), format_bytes(needed),
      format_bytes(available)));
}

/// Bonds, angles, dihedrals, impropers, and the pairs that special bonds scale.
class BondedForceTerm final : public ForceTerm {
 public:
  explicit BondedForceTerm(Molecules& molecules) : molecules_(molecules) {}

  void compute_nonlocal(Thermo thermo) override { molecules_.add_forces(thermo); }
  void tally(const TallyRequest& request) override { molecules_.tally(request); }

 private:
  Molecules& molecules_;
};

/// The reciprocal-space part of the Ewald sum, by PME.
class PmeTerm final : public ForceTerm {
 public:
  PmeTerm(const ForceInputs& inputs, const Ewald& ewald, bool is_mixed)
      : inputs_(inputs), pme_(make_pme(inputs.context, ewald, is_mixed, inputs.controls)) {}

  void adapt_to_new_lists() override {
    pme_->lay_out(inputs_.domain.atoms(), inputs_.domain.bricks(), inputs_.md.farthest_from_brick());
  }

  void start(Thermo thermo) override {
    inputs_.device().phases().enter("mesh");
    pme_->solve(thermo);
  }

  void compute_nonlocal(Thermo /*thermo*/) override {
    inputs_.device().phases().enter("mesh");
    pme_->add_forces();
  }

  void tally(const TallyRequest& request) override { pme_->tally(request.tallies); }

 private:
  ForceInputs inputs_;
  std::unique_ptr<Pme> pme_;
};

template <class Real>
class SumOfTerms final : public Forces {
 public:
  explicit SumOfTerms(const ForceInputs& inputs) : inputs_(inputs), lists_(inputs) {
    list_terms(inputs.md.first_ewald(inputs.device().is_gpu()));
  }

  void compute_local(Thermo thermo) override {
    for (const auto& term : terms_) term->start(thermo);
    lists_.prune(Locality::local);
    for (const auto& term : terms_) term->compute_local(thermo);
  }

  void compute_nonlocal(Thermo thermo) override {
    inputs_.device().phases().enter("exchange");
    lists_.place_ghosts();
    lists_.prune(Locality::nonlocal);
    for (const auto& term : terms_) term->compute_nonlocal(thermo);
  }

  void build_lists() override {
    lists_.build(inputs_.md.ranges);
    for (const auto& term : terms_) term->adapt_to_new_lists();
  }

  void set_ewald(const Ewald& ewald, const Box& box) override {
    inputs_.device().wait();
    terms_.clear();
    check_pme_fits(inputs_.context,
                   {ewald, inputs_.domain.layout().in(box), inputs_.md.farthest_from_brick(), is_mixed});
    list_terms(ewald);
  }

  void tally(const TallyRequest& request) override {
    for (const auto& term : terms_) term->tally(request);
  }

  void place_atoms() override { lists_.place_atoms(); }
  void count_pairs(const PairHistogram& histogram) override { lists_.count_pairs(histogram); }
  void list_pairs_to(double range) override { lists_.build({.cutoff = range, .skin = 0, .inner_skin = 0}); }

  PackedCoordinates<float> mixed_coordinates() const override {
    if constexpr (is_mixed) return lists_.packed();
    return {};
  }

  /// Adds the lists and the terms of `list_terms` to a tally. `Molecules` and PME count their own arrays.
  static void count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
    PairLists<Real>::count_memory(tally, md, expected);
    if (md.potential.is_of_pairs()) count_pair_term_memory<Real>(tally, md, expected);
    if (md.potential.eam) count_eam_term_memory<Real>(tally, *md.potential.eam, expected);
    if (md.potential.many_body) count_many_body_term_memory(tally, md, expected);
  }

 private:
  static constexpr bool is_mixed = std::is_same_v<Real, float>;

  /// The force field. Each atom's forces are added in this order.
  void list_terms(const std::optional<Ewald>& ewald) {
    const MdCase& md = inputs_.md;
    if (md.potential.is_of_pairs()) terms_.push_back(make_pair_term(inputs_, lists_, ewald));
    if (md.potential.eam) terms_.push_back(make_eam_term(inputs_, lists_));
    if (md.potential.many_body) terms_.push_back(make_many_body_term(inputs_, lists_));
    if (!md.topology.terms.empty()) terms_.push_back(std::make_unique<BondedForceTerm>(inputs_.molecules));
    if (ewald) terms_.push_back(std::make_unique<PmeTerm>(inputs_, *ewald, is_mixed));
    if (md.has_external_term()) terms_.push_back(make_external_term(inputs_));
  }

  ForceInputs inputs_;
  PairLists<Real> lists_;
  std::vector<std::unique_ptr<ForceTerm>> terms_;
};

}  // namespace

bool uses_mixed_precision(const MdCase& md, const Int3& bricks) {
  return uses_mixed_precision(md, is_compact(md, bricks));
}

bool uses_mixed_precision(const MdCase& md, bool is_compact) {
  constexpr double finest_accuracy = 1e-6;
  if (md.ewald && (*md.force_field.coulomb_accuracy < finest_accuracy ||
                   md.ewald->splitting * md.potential.cutoff > most_splitting_in_float))
    return false;
  if (md.potential.tabulated && std::ranges::any_of(md.potential.tabulated->pairs, &TabulatedPair::has_narrow_well))
    return false;
  return md.is_mixed && is_compact;
}

void count_force_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  if (uses_mixed_precision(md, choose_bricks(expected.ranks, md.system.box().lengths())))
    return SumOfTerms<float>::count_memory(tally, md, expected);
  SumOfTerms<double>::count_memory(tally, md, expected);
}

std::unique_ptr<Forces> make_forces(comm::ParallelContext& context, const MdCase& md, Domain& domain,
                                    Molecules& molecules, MdControls* controls, bool is_compact) {
  const ForceInputs inputs{context, md, domain, molecules, controls};
  if (uses_mixed_precision(md, is_compact)) return std::make_unique<SumOfTerms<float>>(inputs);
  return std::make_unique<SumOfTerms<double>>(inputs);
}

}  // namespace a2::md
