// Copies of a flow's arrays on the host, which the asynchronous writer reads while the run goes on.
#pragma once

#include "solver/flow/output/distributed_fields.hpp"

namespace a2::flow {

/// A read-only copy of this rank's box of an array, in the precision that it has in memory. Its copies share that
/// memory.
io::DistributedArray frozen(const io::DistributedArray& array);

/// Read-only copies of all the fields.
DistributedFields frozen(const DistributedFields& fields);

}  // namespace a2::flow
