// A CPU's pass for the pairs' part of each atom's energy and virial.
#include "kernels/md/analysis/pair_tally.hpp"

namespace a2::md {

template <class Real>
void tally_pairs_on_cpu(const PairPass<Real>& pass, const PairList& list, const PairEvaluator<Real>& evaluator,
                        const TallyRequest& request) {
  evaluator.visit([&]<class Evaluator>(const Evaluator& chosen) {
    if constexpr (!Evaluator::gives_density) {
      // Not `for_each_on_cpu`: an atom of a half list adds to its neighbours' tallies.
      const TallyPairs<Real, PairList, Evaluator> tally{pass, list, chosen, request};
      for (Index atom = 0; atom < pass.packed.atoms; ++atom) tally(atom);
    }
  });
}

template void tally_pairs_on_cpu(const PairPass<float>&, const PairList&, const PairEvaluator<float>&,
                                 const TallyRequest&);
template void tally_pairs_on_cpu(const PairPass<double>&, const PairList&, const PairEvaluator<double>&,
                                 const TallyRequest&);

}  // namespace a2::md
