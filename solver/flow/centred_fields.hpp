#pragma once

#include "io/shared_array.hpp"

namespace a2 {

/// `velocity` and `pressure` at the cells' centres, for viewing, from the staggered u, v, w and p.
std::vector<SharedArray> centred_fields(const std::vector<SharedArray>& staggered);

}  // namespace a2
