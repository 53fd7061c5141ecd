// Views of a flow's state on the device as distributed arrays, which checkpoints and initial conditions read and write.
#pragma once

#include "io/hdf5/distributed_array.hpp"
#include "kernels/flow/backend.hpp"

namespace a2::flow {

struct DistributedFields {
  std::array<io::DistributedArray, 3> velocity;
  io::DistributedArray pressure;
  std::vector<io::DistributedArray> scalars;
  std::vector<io::DistributedArray> open_faces;  ///< The values on inflows and outflows, named like `x_high_u`.

  /// Each component of the velocity in the layer of faces just past this rank's box, along its own axis. These are
  /// ghost values, and so no part of the state.
  std::array<io::DistributedArray, 3> high_faces;

  /// One of the `FlowModel`'s transported fields.
  const io::DistributedArray& transported(int field) const {
    return field < first_scalar ? velocity[field] : scalars[field - first_scalar];
  }

  /// All the arrays, as a checkpoint holds them.
  std::vector<io::DistributedArray> all() const;
};

/// Views of a slab's fields on the device.
template <class Real>
DistributedFields distributed_fields(Device& device, const FlowModel& model, const Subdomain& part,
                                     const FlowBackend<Real>& backend);

}  // namespace a2::flow
