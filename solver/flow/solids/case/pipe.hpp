// Recognises a round pipe, however its solid is written.
#pragma once

#include "kernels/flow/model.hpp"

namespace a2::flow {

/// The pipe, if the solids leave the fluid just one circle, which is the same all along a periodic x.
std::optional<Pipe> find_pipe(const FlowModel& model);

}  // namespace a2::flow
