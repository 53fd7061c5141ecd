// Load balancing: it counts each rank's pairs now and then, and moves the cuts between the bricks if they are uneven.
#pragma once

#include "solver/md/domain/decomposition.hpp"
#include "solver/md/domain/domain.hpp"

namespace a2::md {

/// Every member that is not const is collective.
class LoadBalancer {
 public:
  LoadBalancer(comm::ParallelContext& context, const MdCase& md, Domain& domain);

  /// Shares out evenly the atoms that the domain is about to load, so that no rank needs memory for many more than its
  /// share. A layout that was balanced by pairs is kept.
  void prepare_to_load(const Box& box, Index count, const std::function<LoadedAtom(Index)>& atom);

  /// Counts the pairs, on neighbour lists that still hold. If another layout is better, the domain gets it, `rebuild`
  /// must bring the lists up to date, and the result is true. Atoms that have come apart may only have crossed the
  /// boundary, so then one is sought even if the pairs are even.
  bool rebalance(const Box& box, const std::function<void()>& rebuild);

  void note_come_apart() { balance_.has_come_apart = true; }

  const Balance& balance() const { return balance_; }
  void restore(const Balance& balance) { balance_ = balance; }

 private:
  double measure_imbalance();
  void sample_pairs(LoadSample* samples);
  BrickLayout best_layout(const Box& box, std::span<const LoadSample> samples) const;

  comm::ParallelContext& context_;
  const MdCase& md_;
  Domain& domain_;
  double tolerance_;
  Buffer<Index> load_;
  Balance balance_;
};

}  // namespace a2::md
