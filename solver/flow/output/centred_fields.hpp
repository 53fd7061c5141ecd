// The staggered fields interpolated to the cells' centres, as snapshots hold them.
#pragma once

#include "solver/flow/output/distributed_fields.hpp"

namespace a2::flow {

/// The arrays `velocity` and `pressure` and the scalars, in single precision. They read from `state` when written.
std::vector<io::DistributedArray> centred_fields(const DistributedFields& state);

}  // namespace a2::flow
