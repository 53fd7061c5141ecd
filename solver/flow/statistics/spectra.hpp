// One-dimensional energy spectra of the velocity: spectra_x.csv and spectra_y.csv.
#pragma once

#include "kernels/fft/line_transform.hpp"
#include "solver/flow/statistics/blocks/line_exchange.hpp"
#include "solver/flow/statistics/blocks/running_sums.hpp"
#include "solver/flow/statistics/profiles.hpp"
#include "solver/flow/stepping/flow_solver.hpp"

namespace a2::flow {

/// The spectra along x or y in some planes, summed over time on the device.
class Spectra {
 public:
  Spectra(comm::ParallelContext& context, const Grid& grid, const FlowSolver& solver, int axis,
          std::vector<Index> planes);

  static void count_memory(MemoryTally& tally, const Grid& grid, int axis, const Decomposition& decomposition,
                           const Subdomain& part);

  /// The shape of the sums: [plane][component][mode], for all of the grid's planes.
  static io::Shape shape_of_sums(const Grid& grid, int axis) {
    return {grid.z.cells(), 3, grid.axis(axis).cells() / 2 + 1};
  }

  const std::string& name() const { return name_; }

  void clear() { sums_.clear(); }

  /// Queues the adding of the present spectra to the sums. Collective.
  void add(double weight);

  /// The sums, for checkpoints.
  io::DistributedArray array() const { return sums_.array(name_); }

  /// One-sided spectral densities, whose sum times the spacing of the wavenumbers is the variance in the profiles.
  /// Those must be of the same samples, whose weights add up to `weight`. Collective.
  std::vector<io::Row> table(double weight, const Profiles& profiles) const;

 private:
  comm::ParallelContext& context_;
  const Grid& grid_;
  const FlowSolver& solver_;
  int axis_;
  std::string name_;
  std::vector<Index> planes_;
  Index lines_;  ///< The lines of each layer that this rank transforms.
  Index modes_;
  std::unique_ptr<fft::LineTransform> transform_;
  std::unique_ptr<LineExchange> exchange_;  ///< Null unless the lines cross cuts.
  Buffer<double> shares_;                   ///< This rank's share of a sample, in each plane of its slab.
  SumsOverBlocks sums_;
};

}  // namespace a2::flow
