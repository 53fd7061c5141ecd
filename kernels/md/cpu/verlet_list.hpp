// A CPU's neighbour list by atoms (Verlet, Phys. Rev. 159, 98, 1967), for costly evaluators. About three pairs in four
// of a list by clusters lie beyond the cutoff. Evaluating those would cost more than listing each atom's own neighbours
// after every pruning.
#pragma once

#include <vector>

#include "kernels/md/neighbours/pruning.hpp"
#include "kernels/md/pair/pair_pass.hpp"

namespace a2::md {

/// Four times a packed index: where an atom's row starts in a table of four columns. An address takes that unshifted.
using RowStart = std::uint32_t;

template <class Real>
class VerletList {
 public:
  /// Lists the pairs within the inner range, except excluded ones, from a list by clusters that has just been pruned.
  void build(const Pruning<Real>& pruning);

  /// Makes a pass, for an evaluator that is costly.
  void sum(const ClusterPairPass<Real>& pass, const PairEvaluator<Real>& evaluator) const;

 private:
  std::vector<RowStart> neighbours_;  ///< Each atom's neighbours, padded to whole vectors.
  std::vector<int> owners_;           ///< The atom of each vector. After the last comes the index of some padding.
};

}  // namespace a2::md
