#pragma once

#include "solver/run/case.hpp"
#include "solver/run/log.hpp"

namespace a2 {

/// Restores the newest sound checkpoint. Returns the steps of it and of those before it, oldest first; none if the run
/// has yet to commit one. Throws `InputError` if it is of another case, or if all are damaged. Collective.
std::vector<Index> restore_newest(const Communicator& ranks, const Path& run_folder, const Case& run_case,
                                  Method& method, Log& log);

}  // namespace a2
