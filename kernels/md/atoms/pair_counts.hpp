// A rank's load, as the pairs of a sample of its atoms. They are counted from the bins, so the count does not depend on
// the form of the neighbour lists, the precision or the processor.
#pragma once

#include "kernels/md/atoms/ghosts.hpp"
#include "kernels/md/atoms/load_sample.hpp"
#include "kernels/md/neighbours/search.hpp"

namespace a2::md {

/// Counts the atoms and ghosts within the cutoff of an atom, as a functor for each atom of a sample. The atom itself is
/// among them, so one without neighbours has a load too.
struct SamplePairs {
  Search search;  ///< Its range is that of the neighbour lists, which must still hold.
  Ghosts ghosts;
  const int* ghost_order;
  double cutoff;
  Sampling sampling;
  Index* total;
  LoadSample* samples;  ///< Null if only the total is wanted.

  A2_FORMULA void operator()(Index sample) const {
    const Atoms& atoms = search.atoms;
    const Index n = sampling.item(sample);
    const Index pairs = pairs_among(search.own, n, [&](int other) { return atoms.position(other); }) +
                        pairs_among(search.ghosts, n, [&](int other) { return ghosts.position(ghost_order[other]); });
    const Index load = pairs * sampling.weight(sample);
    atomic_add(total, load);
    if (samples != nullptr) samples[sample] = {atoms.position(atoms.constraint_centre(n)), load};
  }

  template <class PositionOf>
  A2_FORMULA int pairs_among(const Binned& binned, Index n, const PositionOf& position_of) const {
    const Xyz listed = search.atoms.listed_positions[n];
    const Xyz position = search.atoms.position(n);
    const NearStacks stacks = search.stacks_near(binned, listed, listed);
    int pairs = 0;
    for (int stack = 0; stack < stacks.count(); ++stack) {
      const ItemRun run = stacks.run(stack);
      for (int other = run.begin; other < run.end; ++other) {
        const Xyz separation = position_of(other) - position;
        pairs += dot(separation, separation) < cutoff * cutoff ? 1 : 0;
      }
    }
    return pairs;
  }
};

}  // namespace a2::md
