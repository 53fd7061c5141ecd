// The term of an embedded-atom (EAM) potential: two passes over the pairs, with an exchange of dF/drho between them.
#include "kernels/device/reduce.hpp"
#include "solver/md/forces/force_term.hpp"

namespace a2::md {
namespace {

/// A table of splines on the device, rounded to a precision.
template <class Real>
class DeviceSplines {
 public:
  DeviceSplines(Device& device, const SplineTable& table)
      : cubics_(device, "the EAM potential's tables", rounded(table.cubics)),
        view_{cubics_.data(), static_cast<Real>(table.intervals), static_cast<Real>(1 / table.spacing)} {}

  static void count_memory(MemoryTally& tally, const SplineTable& table) {
    const decltype(cubics_) cubics(tally, "the EAM potential's tables", std::ssize(table.cubics));
  }

  const Splines<Real>& view() const { return view_; }

 private:
  static std::vector<Cubic<Real>> rounded(const std::vector<Cubic<double>>& exact) {
    std::vector<Cubic<Real>> cubics(exact.size());
    for (std::size_t n = 0; n < exact.size(); ++n) cubics[n] = rounded_to<Real>(exact[n]);
    return cubics;
  }

  Buffer<Cubic<Real>> cubics_;
  Splines<Real> view_;
};

template <class Real>
struct EamArrays {
  Buffer<double> densities;  ///< The electron density rho at each of this rank's atoms.
  Buffer<Real> slopes;       ///< The slope dF/drho at each packed index.

  void reserve(Allocator& allocator, Index atoms, Index packed) {
    densities.reserve(allocator, "the electron densities", atoms);
    slopes.reserve(allocator, "the embedding slopes", packed + spare_scalars);
  }
};

template <class Real>
class EamTerm final : public ForceTerm {
 public:
  EamTerm(const ForceInputs& inputs, PairLists<Real>& lists, const EamPotential& potential)
      : inputs_(inputs),
        device_(inputs.device()),
        lists_(lists),
        embedding_(device_, potential.embedding),
        density_(device_, potential.density),
        r_times_pair_(device_, potential.r_times_pair),
        slope_exchange_(inputs.context, "ghosts' embedding slopes") {
    const int types = inputs.md.system.cell.types;
    types > 1 ? make_evaluators<EamTypes::several>(types) : make_evaluators<EamTypes::one>(types);
  }

  static void count_memory(MemoryTally& tally, const EamPotential& potential, const ExpectedCounts& expected) {
    decltype(embedding_)::count_memory(tally, potential.embedding);
    decltype(density_)::count_memory(tally, potential.density);
    decltype(r_times_pair_)::count_memory(tally, potential.r_times_pair);
    EamArrays<Real>().reserve(tally, expected.atoms, expected.packed());
    decltype(slope_exchange_)::count_boxes(tally, expected.ranks, expected.received_ghosts);
  }

  void adapt_to_new_lists() override {
    arrays_.reserve(device_, lists_.packed().atoms, lists_.packed().count());
    slope_exchange_.resize(inputs_.domain.ghost_traffic());
  }

  void compute_local(Thermo /*thermo*/) override { sum_densities(Locality::local); }

  void compute_nonlocal(Thermo thermo) override {
    sum_densities(Locality::nonlocal);
    embed();
    start_slope_exchange();
    sum_forces(Locality::local, thermo);
    finish_slope_exchange();
    sum_forces(Locality::nonlocal, thermo);
  }

  void tally(const TallyRequest& request) override {
    lists_.tally(force_evaluator_, arrays_.slopes.data(), request);
    for_each(device_, lists_.packed().atoms, TallyEmbedding<Real>{embedding(), request.tallies});
  }

 private:
  template <EamTypes count>
  void make_evaluators(int types) {
    density_evaluator_ = {EamDensity<Real, count>{density_.view(), static_cast<Real>(types)}};
    force_evaluator_ = {EamForce<Real, count>{density_.view(), r_times_pair_.view().cubics, static_cast<Real>(types)}};
  }

  void sum_densities(Locality locality) {
    lists_.sum(locality, density_evaluator_, {.densities = arrays_.densities.data()}, Thermo::skipped);
  }

  Embed<Real> embedding() const {
    return {lists_.packed().records, embedding_.view(), arrays_.densities.data(), arrays_.slopes.data(),
            inputs_.controls};
  }

  void embed() { reduce(device_, lists_.packed().atoms, embedding(), &inputs_.controls->energies.embedding); }

  void start_slope_exchange() {
    device_.phases().enter("exchange");
    const std::span<const Image> images = inputs_.domain.sent_images();
    for_each(device_, std::ssize(images),
             PackSlopes<Real>{arrays_.slopes.data(), images.data(), slope_exchange_.outbox()});
    slope_exchange_.start();
  }

  void finish_slope_exchange() {
    const Domain& domain = inputs_.domain;
    device_.phases().enter("exchange");
    slope_exchange_.finish();
    for_each(device_, lists_.packed().ghosts,
             PlaceSlopes<Real>{arrays_.slopes.data(), lists_.packed().first_ghost(), domain.ghosts(),
                               slope_exchange_.inbox(), domain.sorted_ghosts().order.data()});
  }

  void sum_forces(Locality locality, Thermo thermo) {
    lists_.sum(locality, force_evaluator_, {.scalars = arrays_.slopes.data(), .forces = inputs_.domain.atoms().forces},
               thermo);
  }

  ForceInputs inputs_;
  Device& device_;
  PairLists<Real>& lists_;
  DeviceSplines<double> embedding_;
  DeviceSplines<Real> density_;
  DeviceSplines<Real> r_times_pair_;
  PairEvaluator<Real> density_evaluator_;
  PairEvaluator<Real> force_evaluator_;
  EamArrays<Real> arrays_;
  comm::AllToAll<double> slope_exchange_;
};

}  // namespace

template <class Real>
std::unique_ptr<ForceTerm> make_eam_term(const ForceInputs& inputs, PairLists<Real>& lists) {
  return std::make_unique<EamTerm<Real>>(inputs, lists, *inputs.md.potential.eam);
}

template <class Real>
void count_eam_term_memory(MemoryTally& tally, const EamPotential& potential, const ExpectedCounts& expected) {
  EamTerm<Real>::count_memory(tally, potential, expected);
}

template void count_eam_term_memory<float>(MemoryTally&, const EamPotential&, const ExpectedCounts&);
template void count_eam_term_memory<double>(MemoryTally&, const EamPotential&, const ExpectedCounts&);
template std::unique_ptr<ForceTerm> make_eam_term(const ForceInputs&, PairLists<float>&);
template std::unique_ptr<ForceTerm> make_eam_term(const ForceInputs&, PairLists<double>&);

}  // namespace a2::md
