// Pair evaluators: what the pair kernels call for each pair of atoms within the cutoff. Both processors compile a
// kernel for each. An evaluator is called with the squared distance and the two atoms, and declares:
//
//   Atom<V>        What it reads of an atom: one of the structs in pair_interaction.hpp.
//   gives_density  Whether it returns a `PairDensities`, not a `PairInteraction`.
//   has_charges    Whether it has a Coulomb energy, and a correction for `excluded` pairs.
//   is_costly      Whether a CPU gains by first finding the pairs that are in range: see cpu/verlet_list.hpp.
#pragma once

#include <type_traits>
#include <variant>

#include "kernels/md/pair/embedded_atom.hpp"
#include "kernels/md/pair/pair_styles.hpp"
#include "kernels/md/pair/real_space_ewald.hpp"
#include "kernels/md/pair/tabulated.hpp"
#include "kernels/md/pair/type_tables.hpp"

namespace a2::md {

/// A pair potential alone. `Potential` is one of those in type_tables.hpp.
template <class Potential>
struct Uncharged {
  template <class V>
  using Atom = PlainAtom<V>;
  static constexpr bool gives_density = false;
  static constexpr bool has_charges = false;
  static constexpr bool is_costly = Potential::is_costly;

  Potential potential;

  template <class Real, class V>
  A2_FORMULA PairInteraction<V> operator()(V r2, const Atom<Real>& own, const Atom<V>& other) const {
    return potential(Distance<V>::from_square(r2), own.type, other.type);
  }
};

/// The sum of a pair potential and a short-range Coulomb term, which share one inverse square root.
template <class Potential, class Coulomb>
struct Charged {
  template <class V>
  using Atom = ChargedAtom<V>;
  static constexpr bool gives_density = false;
  static constexpr bool has_charges = true;
  static constexpr bool is_costly = false;  // A list of the pairs in range would lack the excluded ones.

  Coulomb coulomb;
  Potential potential;

  template <class Real, class V>
  A2_FORMULA PairInteraction<V> operator()(V r2, const Atom<Real>& own, const Atom<V>& other) const {
    const V inverse_r = inverse_square_root(r2);
    Distance<V> r{r2, inverse_r, inverse_r * inverse_r};
    PairInteraction<V> of_charges = coulomb(r, other.charge * own.charge);
    if constexpr (requires { potential.is_zero_for(own.type); }) {
      if (potential.is_zero_for(own.type)) return of_charges;
    }
    PairInteraction<V> of_potential = potential(r, own.type, other.type);
    return {of_potential.energy, of_potential.force_over_r + of_charges.force_over_r, of_charges.coulomb_energy};
  }

  /// What is left of an excluded pair.
  template <class Real, class V>
  A2_FORMULA PairInteraction<V> excluded(V r2, const Atom<Real>& own, const Atom<V>& other) const {
    return coulomb.excluded(r2, other.charge * own.charge);
  }
};

/// The evaluators that every style has, and any more.
template <class Style, class Real, class... More>
using GeneralEvaluators = std::variant<Uncharged<OneType<Style, Real, Shift::energy>>,
                                       Uncharged<OneType<Style, Real, Shift::force>>, Uncharged<ManyTypes<Style, Real>>,
                                       Charged<ManyTypes<Style, Real>, RealSpaceEwald<Real, EwaldFit::fine>>, More...>;

/// A style's evaluators. Those for a few charged types are slow to compile, and only a cheap style gains from them.
template <class Style, class Real>
using StyleEvaluators = std::conditional_t<
    Style::is_costly, GeneralEvaluators<Style, Real>,
    GeneralEvaluators<Style, Real, Charged<FewTypes<Style, Real>, RealSpaceEwald<Real, EwaldFit::coarse>>,
                      Charged<FewTypes<Style, Real>, RealSpaceEwald<Real, EwaldFit::fine>>>>;

template <class Real>
using TabulatedEvaluators =
    std::variant<Uncharged<Tabulated<Real>>, Charged<Tabulated<Real>, RealSpaceEwald<Real, EwaldFit::fine>>>;

template <class Real>
using EamEvaluators = std::variant<EamDensity<Real, EamTypes::one>, EamDensity<Real, EamTypes::several>,
                                   EamForce<Real, EamTypes::one>, EamForce<Real, EamTypes::several>>;

template <class Real, class Table = PairStyles>
struct PairEvaluator;

/// Any evaluator of any style.
template <class Real, class... Styles>
struct PairEvaluator<Real, StyleTable<Styles...>> {
  std::variant<StyleEvaluators<Styles, Real>..., TabulatedEvaluators<Real>, EamEvaluators<Real>> by_style;

  /// Calls `visitor` with the evaluator as its own type.
  template <class Visitor>
  auto visit(const Visitor& visitor) const {
    return std::visit([&](const auto& of_style) { return std::visit(visitor, of_style); }, by_style);
  }

  bool is_costly() const {
    return visit([]<class Evaluator>(const Evaluator&) { return Evaluator::is_costly; });
  }
};

/// Whether an evaluator reads a charge or an embedding slope: a number for each atom, besides its type.
template <class Evaluator>
inline constexpr bool reads_scalar = !std::is_same_v<typename Evaluator::template Atom<float>, PlainAtom<float>>;

/// An atom as an evaluator takes it.
template <class Evaluator, class V>
A2_FORMULA typename Evaluator::template Atom<V> atom_for(V type, [[maybe_unused]] V scalar) {
  if constexpr (reads_scalar<Evaluator>) {
    return {type, scalar};
  } else {
    return {type};
  }
}

}  // namespace a2::md
