// Averages that are not over whole planes, summed on the device: sections.csv, over x or y and time, or else the mean
// fields, over time alone.
#pragma once

#include "io/state/snapshots.hpp"
#include "solver/flow/case/statistics_case.hpp"
#include "solver/flow/statistics/blocks/running_sums.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

class LocalMeans {
 public:
  LocalMeans(comm::ParallelContext& context, const FlowCase& flow, const FlowSolver& solver, Directions over);

  /// Whether a case asks for any.
  static bool are_kept(const StatisticsCase& wanted);

  static void count_memory(MemoryTally& tally, const FlowCase& flow, Directions over,
                           const Decomposition& decomposition, const Subdomain& part);

  /// The shape of the whole grid's sums: [z][value][y][x].
  static io::Shape shape_of_sums(const FlowCase& flow, Directions over);

  void clear();

  /// Queues the adding of the present fields to the sums. Collective.
  void add(double weight);

  /// The sums, for checkpoints.
  io::DistributedArray array() const;

  /// Writes the means, given the sum of the weights that were added. Collective.
  void write(const Path& folder, double weight, io::AsyncWriter& writer) const;

  /// The means of each quantity by name, as [z][x] or [z][y]. They must be over just one of x and y. Collective.
  io::Tables sections(double weight) const;

 private:
  /// Turns a box of sums into means, with covariances in place of the products.
  std::vector<double> means_of(std::vector<double> sums, const io::Box& box, double weight) const;
  void write_sections(const Path& path, double weight, io::AsyncWriter& writer) const;
  void write_fields(const Path& folder, double weight, io::AsyncWriter& writer) const;

  comm::ParallelContext& context_;
  const FlowCase& flow_;
  const FlowSolver& solver_;
  Directions over_;
  io::Shape shape_;
  CellSums own_sums_;  ///< The running sums, or in bins over x, this block's share of the latest sample.
  std::optional<SumsOverBlocks> sums_over_x_;
};

}  // namespace a2::flow
