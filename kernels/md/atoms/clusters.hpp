// Clusters: the few consecutive atoms that the neighbour lists and the pair kernels treat as one.
#pragma once

namespace a2::md {

/// The atoms in a cluster of the neighbour lists.
inline constexpr int cluster_size = 4;

}  // namespace a2::md
