// Brings a rank any box of a distributed array, from the ranks that hold it.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "solver/comm/communicator.hpp"

namespace a2::method {

/// The values in `wanted`, which may differ from rank to rank. Collective.
std::vector<double> gather_box(const comm::Communicator& ranks, const io::DistributedArray& array,
                               const io::Box& wanted);

/// The whole of a small array, such as a profile or a section, on every rank. Collective.
inline std::vector<double> gather_whole(const comm::Communicator& ranks, const io::DistributedArray& array) {
  return gather_box(ranks, array, io::Box::whole(array.shape));
}

}  // namespace a2::method
