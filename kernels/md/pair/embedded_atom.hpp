// The embedded-atom method (EAM; Daw and Baskes, Phys. Rev. B 29, 6443, 1984). The energy is the sum of F(rho) over
// atoms and of phi(r) over pairs, where an atom's electron density rho is the sum of f(r) over its neighbours.
// One pass over the pairs finds the densities, and a second the forces, for which each atom needs dF/drho.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/atoms/packed_coordinates.hpp"
#include "kernels/md/pair/pair_interaction.hpp"
#include "kernels/md/pair/splines.hpp"

namespace a2::md {

/// Whether a system has one atom type, which spares the kernels a look-up.
enum class EamTypes : std::uint8_t { one, several };

/// The evaluator of the first pass, which gives f(r).
template <class Real, EamTypes count>
struct EamDensity {
  template <class V>
  using Atom = PlainAtom<V>;
  static constexpr bool gives_density = true;
  static constexpr bool has_charges = false;
  static constexpr bool is_costly = true;

  Splines<Real> density;  ///< The density that one type gives another, at `giver * types + receiver`.
  Real types;

  template <class V>
  A2_FORMULA PairDensities<V> operator()(V r2, const Atom<Real>& own, const Atom<V>& other) const {
    constexpr bool has_several = count == EamTypes::several;
    GridPoint<V> point = density.locate(square_root(r2));
    const V at_own = density(has_several ? other.type * types + own.type : Real{0}, point).value;
    return {at_own, has_several ? density(own.type * types + other.type, point).value : at_own};
  }
};

/// The evaluator of the second pass, which gives phi(r) and the force of the whole potential.
template <class Real, EamTypes count>
struct EamForce {
  template <class V>
  using Atom = EmbeddedAtom<V>;
  static constexpr bool gives_density = false;
  static constexpr bool has_charges = false;
  static constexpr bool is_costly = true;

  Splines<Real> density;
  const Cubic<Real>* r_times_pair;  ///< The splines of r phi(r), on the densities' grid and in their order.
  Real types;

  template <class V>
  A2_FORMULA PairInteraction<V> operator()(V r2, const Atom<Real>& own, const Atom<V>& other) const {
    constexpr bool has_several = count == EamTypes::several;
    const V inverse_r = inverse_square_root(r2);
    const V r = r2 * inverse_r;
    const V pair = has_several ? other.type * types + own.type : Real{0};
    GridPoint<V> point = density.locate(r);
    const V slope_at_own = density(pair, point).slope;
    V slope_at_other = slope_at_own;
    if constexpr (has_several) slope_at_other = density(own.type * types + other.type, point).slope;
    ValueAndSlope<V> r_phi = Splines<Real>{r_times_pair, density.intervals, density.inverse_spacing}(pair, point);
    const V phi = r_phi.value * inverse_r;
    const V gradient =
        own.embedding_slope * slope_at_own + other.embedding_slope * slope_at_other + (r_phi.slope - phi) * inverse_r;
    return {phi, (Real{0} - gradient) * inverse_r};
  }
};

/// Finds dF/drho between the passes, and returns F: a functor for each atom. Beyond its table, F is a straight line.
template <class Real>
struct Embed {
  static constexpr Combine how = Combine::sum;
  const PackedAtom<Real>* atoms;
  Splines<double> embedding;
  const double* densities;  ///< Each atom's rho. After a pass over stale lists, these may be anything.
  Real* slopes;
  MdControls* controls;

  A2_FORMULA double operator()(Index n) const {
    const double rho = densities[n];
    ValueAndSlope<double> f = embedding(static_cast<double>(atoms[n].type), embedding.locate(rho > 0 ? rho : 0));
    const double beyond = rho - embedding.intervals / embedding.inverse_spacing;
    if (beyond > 0 && !controls->displacement.is_stale) controls->has_left_embedding_table = true;
    slopes[n] = static_cast<Real>(f.slope);
    return f.value + f.slope * (beyond > 0 ? beyond : smaller(rho, 0.0));
  }
};

/// Adds each atom's embedding energy to its tally.
template <class Real>
struct TallyEmbedding {
  Embed<Real> embed;
  Tally* tallies;

  A2_FORMULA void operator()(Index n) const { tallies[n][0] += embed(n); }
};

/// Fills the outbox of the exchange of dF/drho: a functor for each image that goes to another rank.
template <class Real>
struct PackSlopes {
  const Real* slopes;
  const Image* images;
  double* outbox;

  A2_FORMULA void operator()(Index n) const { outbox[n] = slopes[images[n].atom]; }
};

/// Gives the ghosts their dF/drho, from the inbox or from this rank's own atoms: a functor for each, in sorted order.
template <class Real>
struct PlaceSlopes {
  Real* slopes;
  int first_ghost;
  Ghosts ghosts;
  const double* inbox;
  const int* order;

  A2_FORMULA void operator()(Index n) const {
    const int ghost = order[n];
    slopes[first_ghost + n] =
        ghost < ghosts.received ? static_cast<Real>(inbox[ghost]) : slopes[ghosts.image(ghost).atom];
  }
};

}  // namespace a2::md
