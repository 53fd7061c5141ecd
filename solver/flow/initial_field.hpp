#pragma once

#include "io/shared_array.hpp"
#include "solver/flow/flow_case.hpp"

namespace a2 {

/// Puts the case's initial velocity, not yet projected, into the arrays u, v and w. A value depends only on its place,
/// never on the ranks. Throws `InputError` on a rank that meets a value that is not finite.
void put_initial_field(const FlowCase& flow, std::span<const SharedArray> velocity);

}  // namespace a2
