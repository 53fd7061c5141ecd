// The functors that bring the solids' arrays up to date, and that sum what the fluid gives the solids.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/flow/solids/lists.hpp"
#include "kernels/flow/unsteady/evaluate.hpp"

namespace a2::flow {

/// A given value that changes in time.
struct ChangingValue {
  Index slot;  ///< In `SolidArray::given_values`.
  Xyz place;
  StackProgram program;
  int fault;             ///< The `StabilityRates::fault` of a value that is not finite.
  bool is_rate = false;  ///< Whether the slot is for its derivative in time.
};

/// A functor for each of those, which evaluates it at the end of a stage.
template <class Real>
struct RefreshGiven {
  const ChangingValue* changing;
  Real* given;
  Controls* controls;
  RkStage stage;

  A2_FORMULA void operator()(Index n) const {
    const ChangingValue& own = changing[n];
    const double time = controls->time_after(stage);
    double exact = own.program(own.place, time);
    if (own.is_rate) {
      const double lag = (stage.is_bare_projection() ? controls->clock.dt : controls->next.dt) / 100;
      exact = lag > 0 ? (exact - own.program(own.place, time - lag)) / lag : 0;
    }
    const auto value = static_cast<Real>(exact);
    if (!std::isfinite(value)) controls->clock.rates.fault = own.fault;
    given[own.slot] = value;
  }
};

/// A reduction over some terms.
template <class Real>
struct SumTerms {
  static constexpr Combine how = Combine::sum;

  Real* const* arrays;
  const WeightedValue* terms;

  A2_FORMULA double operator()(Index n) const { return terms[n].weight * terms[n].value.in(arrays); }
};

/// A functor for each row of a sparse matrix.
template <class Real>
struct MultiplySparse {
  SumTerms<Real> term;
  const WeightedSum* rows;

  A2_FORMULA void operator()(Index row) const {
    double sum = 0;
    for (Index n = rows[row].terms.begin; n < rows[row].terms.end; ++n) sum += term(n);
    rows[row].result.in(term.arrays) = static_cast<Real>(sum);
  }
};

/// Sums over the links of one field into a solid. Moments are about the origin of the solid's coordinates.
struct LinkSums {
  double flux;
  Xyz moment;
  double area;  ///< That on which the pressure acts, with its moment.
  Xyz moment_of_area;
  double shear;  ///< The sum of the diffusive fluxes' magnitudes.
  /// The diffusivity times the integral of the square gradient along the links, less what it would be without them.
  double excess_dissipation;

  void add(const LinkSums& other) {
    DoublesOf<LinkSums> members = as_doubles(*this);
    combine_into(Combine::sum, members, other);
    *this = std::bit_cast<LinkSums>(members);
  }
};

/// A functor for each group of links. They are the scheme's own fluxes, so the forces on the solids balance the others
/// on the fluid exactly.
template <class Real>
struct SumLinks {
  Real* const* arrays;
  const LinkFlux* links;
  const LinkGroup* groups;
  LinkSums* results;

  A2_FORMULA void operator()(Index group) const {
    LinkSums sums{};
    for (Index n = groups[group].links.begin; n < groups[group].links.end; ++n)
      add(links[n], groups[group].field >= first_scalar, sums);
    results[group] = sums;
  }

 private:
  /// A scalar is carried relative to its value on the surface, so that no offset of it counts.
  A2_FORMULA void add(const LinkFlux& link, bool is_scalar, LinkSums& sums) const {
    const double own = link.own.in(arrays);
    const double beyond = link.beyond.in(arrays);
    const double on_surface = link.on_surface.in(arrays);
    const double speed = SumTerms<Real>{arrays, &link.carrier[0]}(0) + SumTerms<Real>{arrays, &link.carrier[1]}(0);
    const double carried = (own + beyond) / 2 - (is_scalar ? on_surface : 0);
    const double diffusive =
        link.conductance * (own - on_surface) + link.conductance_behind * (link.behind.in(arrays)-on_surface);
    const double on_true_surface = diffusive + link.of_given.in(arrays);
    const double flux = on_true_surface + link.area * (speed * carried + link.pressure.in(arrays));
    const double under_pressure = link.pressure.is_zero() ? 0 : link.area;
    sums.flux += flux;
    sums.area += under_pressure;
    sums.shear += std::fabs(on_true_surface);
    sums.excess_dissipation +=
        diffusive * (own - on_surface) - link.unlinked_conductance * (own - beyond) * (own - beyond);
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      sums.moment[axis] += link.place[axis] * flux;
      sums.moment_of_area[axis] += link.place[axis] * under_pressure;
    }
  }
};

}  // namespace a2::flow
