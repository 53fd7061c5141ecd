// A GPU's pass for the pairs' part of each atom's energy and virial.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/md/analysis/pair_tally.hpp"

namespace a2::md {

template <class Real>
void tally_pairs_on_gpu(Device& gpu, const PairPass<Real>& pass, const AtomList& list,
                        const PairEvaluator<Real>& evaluator, const TallyRequest& request) {
  evaluator.visit([&]<class Evaluator>(const Evaluator& chosen) {
    if constexpr (!Evaluator::gives_density)
      for_each_on_gpu(gpu, pass.packed.atoms, TallyPairs<Real, AtomList, Evaluator>{pass, list, chosen, request});
  });
}

template void tally_pairs_on_gpu(Device&, const PairPass<float>&, const AtomList&, const PairEvaluator<float>&,
                                 const TallyRequest&);
template void tally_pairs_on_gpu(Device&, const PairPass<double>&, const AtomList&, const PairEvaluator<double>&,
                                 const TallyRequest&);

}  // namespace a2::md
