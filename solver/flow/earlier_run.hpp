#pragma once

#include "io/shared_array.hpp"
#include "kernels/flow/grid.hpp"
#include "solver/comm/communicator.hpp"

namespace a2 {

/// Puts the velocity of another run's newest sound checkpoint into the arrays u, v and w, regridded. A rank holds only
/// a few of that run's planes at a time. Returns what the log says of it. Collective. Throws `InputError`.
std::string put_velocity_of_run(const Communicator& ranks, const Path& run_folder, const Grid& grid,
                                std::span<const SharedArray> velocity);

}  // namespace a2
