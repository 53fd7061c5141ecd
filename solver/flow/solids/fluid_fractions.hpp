// The share of each of a rank's cells that is fluid, for averages and for output.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "kernels/device/buffer.hpp"
#include "kernels/flow/solids/geometry/immersed_grid.hpp"
#include "kernels/flow/statistics/cell_sums.hpp"
#include "kernels/flow/statistics/in_fluid.hpp"
#include "solver/comm/parallel_context.hpp"

namespace a2::flow {

class FluidFractions {
 public:
  /// Collective.
  FluidFractions(comm::ParallelContext& context, const ImmersedGrid& grid);

  static void count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part);

  FluidField field() const { return {on_device_.data() + offset_of_origin(), strides_}; }
  /// The mean in each plane of the whole grid.
  const std::vector<double>& of_planes() const { return of_planes_; }

  /// The solid's share of some of the rank's cells, as the array `solid` with the shape and the box of `like`.
  io::DistributedArray solid_array(const Bins& cells, const io::DistributedArray& like) const;

 private:
  Index offset_of_origin() const { return strides_.plane + strides_.row + 1; }

  Strides strides_;
  std::shared_ptr<const std::vector<FluidCell>> on_host_;  ///< The writer's tasks share it.
  Buffer<FluidCell> on_device_;
  std::vector<double> of_planes_;
};

}  // namespace a2::flow
