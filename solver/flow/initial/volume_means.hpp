// Volume means of fields that pass through the host a plane at a time, as they do before a run starts.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "kernels/flow/grid/grid.hpp"
#include "solver/comm/communicator.hpp"

namespace a2::flow {

/// A function that gives this rank's part of plane k of one scalar, or of u, v and w.
using PlaneSource = std::function<std::vector<std::vector<double>>(Index k)>;

PlaneSource plane_source(std::span<const io::DistributedArray> arrays);

struct VolumeMeans {
  std::array<double, 3> of_field;
  double of_square;  ///< The mean square, summed over the fields.

  /// The variance, summed over the fields. It is 0 if it is lost in round-off.
  double variance() const;
};

/// The means over the whole domain, with the same bits on any ranks. `cells` are this rank's. Collective.
VolumeMeans volume_means(const comm::Communicator& ranks, const Grid& grid, const io::Box& cells,
                         const PlaneSource& source);

}  // namespace a2::flow
