// The pairs' part of each atom's energy and virial: half of every pair that it is in.
#pragma once

#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/pair/pair_pass.hpp"

namespace a2::md {

/// Adds the pairs of one list to the tallies, as a functor for each atom.
template <class Real, class List, class Evaluator>
struct TallyPairs {
  PairPass<Real> pass;
  List list;
  Evaluator evaluator;
  TallyRequest request;

  A2_FORMULA void operator()(Index atom) const {
    const PackedAtom<Real> record = pass.packed.records[atom];
    const auto own = pass.template atom<Evaluator>(atom, record.type);
    Tally sum{};
    list.for_each_neighbour(atom, [&](Index index, Listing listing) {
      const std::array<Real, 3> d = pass.packed.offset(pass.packed.records[index], record);
      if (!(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < pass.cutoff * pass.cutoff)) return;
      const auto other = pass.template atom<Evaluator>(index, pass.packed.records[index].type);
      const Tally whole = of_pair(d, own, other, listing.is_excluded);
      add_weighted(sum, 0.5, whole);
      if (!listing.is_listed_once) return;
      add_weighted(request.tallies[index], 0.5, is_lopsided() ? of_pair(d, other, own, listing.is_excluded) : whole);
    });
    add_weighted(request.tallies[atom], 1.0, sum);
  }

 private:
  using Atom = typename Evaluator::template Atom<Real>;
  static constexpr bool embeds = std::is_same_v<Atom, EmbeddedAtom<Real>>;

  /// Energy flows to an embedded atom from the embedding energy of its neighbour, and not from its own.
  A2_FORMULA bool is_lopsided() const { return embeds && request.partition == Partition::for_heat; }

  A2_FORMULA Tally of_pair(const std::array<Real, 3>& d, Atom own, Atom other, bool is_excluded) const {
    if constexpr (embeds) {
      if (is_lopsided()) {
        own.embedding_slope = 0;
        other.embedding_slope *= 2;
      }
    }
    const Real r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    PairInteraction<Real> pair{};
    if (!is_excluded) {
      pair = evaluator(r2, own, other);
    } else if constexpr (Evaluator::has_charges) {
      pair = evaluator.excluded(r2, own, other);
    }
    const Xyz arm{d[0], d[1], d[2]};
    return tally_of(double{pair.energy} + pair.coulomb_energy, arm, double{pair.force_over_r} * arm);
  }
};

template <class Real>
void tally_pairs_on_cpu(const PairPass<Real>& pass, const PairList& list, const PairEvaluator<Real>& evaluator,
                        const TallyRequest& request);
template <class Real>
void tally_pairs_on_gpu(Device& gpu, const PairPass<Real>& pass, const AtomList& list,
                        const PairEvaluator<Real>& evaluator, const TallyRequest& request);

}  // namespace a2::md
