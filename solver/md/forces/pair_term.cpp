// The term of a pair potential, analytic or tabulated: it chooses the fastest evaluator that suits the system, and
// fills its table.
#include "kernels/device/reduce.hpp"
#include "kernels/md/bonded/topology_templates.hpp"
#include "solver/md/case/forces/screening.hpp"
#include "solver/md/forces/force_term.hpp"

namespace a2::md {
namespace {

template <class Real>
void reserve_charges(Buffer<Real>& charges, Allocator& allocator, Index packed) {
  charges.reserve(allocator, "the packed charges", packed + spare_scalars);
}

/// The passes of a pair potential, with the evaluator that a derived class sets.
template <class Real>
class PairTerm : public ForceTerm {
 public:
  PairTerm(const ForceInputs& inputs, PairLists<Real>& lists) : inputs_(inputs), lists_(lists) {}

  void adapt_to_new_lists() override {
    if (!inputs_.md.ewald) return;
    const int count = lists_.packed().count();
    reserve_charges(charges_, inputs_.device(), count);
    for_each(inputs_.device(), count, PlaceCharges<Real>{inputs_.molecules.bonded_view().packed, charges_.data()});
  }

  void compute_local(Thermo thermo) override { sum(Locality::local, thermo); }
  void compute_nonlocal(Thermo thermo) override { sum(Locality::nonlocal, thermo); }
  void tally(const TallyRequest& request) override { lists_.tally(evaluator_, charges_.data(), request); }

 protected:
  void use(const PairEvaluator<Real>& evaluator) { evaluator_ = evaluator; }

 private:
  void sum(Locality locality, Thermo thermo) {
    lists_.sum(locality, evaluator_, {.scalars = charges_.data(), .forces = inputs_.domain.atoms().forces}, thermo);
  }

  ForceInputs inputs_;
  PairLists<Real>& lists_;
  Buffer<Real> charges_;
  PairEvaluator<Real> evaluator_;
};

template <class Real>
class TabulatedPairTerm final : public PairTerm<Real> {
  using Table = Tabulated<Real>;

 public:
  TabulatedPairTerm(const ForceInputs& inputs, PairLists<Real>& lists, const std::optional<Ewald>& ewald)
      : PairTerm<Real>(inputs, lists) {
    std::vector<Cubic<Real>> cubics;
    std::vector<typename Table::Grids> grids(inputs.md.system.cell.types);
    for (const TabulatedPair& pair : inputs.md.potential.tabulated->pairs) {
      for (const auto& [own, other] : {std::pair(pair.first, pair.second), std::pair(pair.second, pair.first)}) {
        grids[own - 1].inverse_spacing[other - 1] = static_cast<Real>(Table::intervals / pair.cutoff);
        grids[own - 1].first_row[other - 1] = static_cast<Real>(cubics.size());
      }
      for (const Cubic<double>& cubic : pair.splines(Table::intervals)) cubics.push_back(rounded_to<Real>(cubic));
      cubics.emplace_back();
    }
    cubics_ = {inputs.device(), "the pair potential's table", cubics};
    grids_ = {inputs.device(), "the pair potential's table", grids};
    const Table table{cubics_.data(), grids_.data()};
    if (ewald) {
      const auto coulomb = fit_screening<Real, EwaldFit::fine>(ewald->splitting, inputs.md.potential.cutoff);
      this->use({Charged<Table, RealSpaceEwald<Real, EwaldFit::fine>>{coulomb, table}});
    } else {
      this->use({Uncharged<Table>{table}});
    }
  }

  static void count_memory(MemoryTally& tally, const TabulatedPotential& potential) {
    const Buffer<Cubic<Real>> cubics(tally, "the pair potential's table",
                                     std::ssize(potential.pairs) * (Table::intervals + 1));
  }

 private:
  Buffer<Cubic<Real>> cubics_;
  Buffer<typename Table::Grids> grids_;
};

template <class Style, class Real>
class AnalyticPairTerm final : public PairTerm<Real> {
 public:
  AnalyticPairTerm(const ForceInputs& inputs, PairLists<Real>& lists, const std::optional<Ewald>& ewald)
      : PairTerm<Real>(inputs, lists), inputs_(inputs), types_(inputs.md.system.cell.types) {
    std::vector<Row> rows;
    for (const AnyPairPotential& pair : inputs.md.potential.by_pair_of_types(inputs.md.system))
      std::copy_n(pair.row.begin(), numbers, rows.emplace_back().numbers.begin());
    this->use(ewald ? charged(rows, ewald->splitting) : uncharged(rows));
  }

 private:
  using Row = PotentialRow<Style, Real>;
  using ByOtherType = typename FewTypes<Style, Real>::ByOtherType;
  static constexpr std::size_t numbers = ShiftedPotential<Style, Real>::numbers;

  bool shifts_force() const { return inputs_.md.potential.analytic->shift == Shift::force; }

  PairEvaluator<Real> uncharged(const std::vector<Row>& rows) {
    if (types_ > 1) return {Uncharged<ManyTypes<Style, Real>>{upload_many_types(rows)}};
    if (shifts_force()) return {Uncharged<OneType<Style, Real, Shift::force>>{{rows.front()}}};
    return {Uncharged<OneType<Style, Real, Shift::energy>>{{rows.front()}}};
  }

  PairEvaluator<Real> charged(const std::vector<Row>& rows, double splitting) {
    const double cutoff = inputs_.md.potential.cutoff;
    const auto with = [](auto coulomb, auto potential) -> PairEvaluator<Real> {
      return {Charged<decltype(potential), decltype(coulomb)>{coulomb, potential}};
    };
    const auto fine = fit_screening<Real, EwaldFit::fine>(splitting, cutoff);
    if constexpr (!Style::is_costly) {
      if (types_ <= few_types && !shifts_force()) {
        if (!coarse_screening_serves<Real>(splitting, cutoff)) return with(fine, upload_few_types(rows));
        return with(fit_screening<Real, EwaldFit::coarse>(splitting, cutoff), upload_few_types(rows));
      }
    }
    return with(fine, upload_many_types(rows));
  }

  ManyTypes<Style, Real> upload_many_types(const std::vector<Row>& rows) {
    rows_ = {inputs_.device(), "the pair potential's table", rows};
    return {rows_.data(), static_cast<Real>(types_)};
  }

  FewTypes<Style, Real> upload_few_types(const std::vector<Row>& rows) {
    std::vector<ByOtherType> by_own_type(types_);
    unsigned types_without_potential = ~0U;
    for (int own = 0; own < types_; ++own) {
      for (int other = 0; other < types_; ++other) {
        const Row& row = rows[own * types_ + other];
        for (std::size_t n = 0; n < numbers; ++n) by_own_type[own].numbers[n][other] = row.numbers[n];
        if (row.numbers != Row().numbers) types_without_potential &= ~(1U << own);
      }
    }
    by_own_type_ = {inputs_.device(), "the pair potential's table", by_own_type};
    return {by_own_type_.data(), types_without_potential};
  }

  ForceInputs inputs_;
  int types_;
  Buffer<Row> rows_;
  Buffer<ByOtherType> by_own_type_;
};

}  // namespace

template <class Real>
std::unique_ptr<ForceTerm> make_pair_term(const ForceInputs& inputs, PairLists<Real>& lists,
                                          const std::optional<Ewald>& ewald) {
  if (inputs.md.potential.tabulated) return std::make_unique<TabulatedPairTerm<Real>>(inputs, lists, ewald);
  std::unique_ptr<ForceTerm> term;
  PairStyles::with_style(inputs.md.potential.analytic->style->index(), [&]<class Style>(Style) {
    term = std::make_unique<AnalyticPairTerm<Style, Real>>(inputs, lists, ewald);
  });
  return term;
}

template <class Real>
void count_pair_term_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  if (Buffer<Real> charges; md.ewald) reserve_charges(charges, tally, expected.packed());
  if (md.potential.tabulated) TabulatedPairTerm<Real>::count_memory(tally, *md.potential.tabulated);
}

template void count_pair_term_memory<float>(MemoryTally&, const MdCase&, const ExpectedCounts&);
template void count_pair_term_memory<double>(MemoryTally&, const MdCase&, const ExpectedCounts&);
template std::unique_ptr<ForceTerm> make_pair_term(const ForceInputs&, PairLists<float>&, const std::optional<Ewald>&);
template std::unique_ptr<ForceTerm> make_pair_term(const ForceInputs&, PairLists<double>&, const std::optional<Ewald>&);

}  // namespace a2::md
