// What every command that runs on ranks does around its work. Both are collective.
#pragma once

#include "base/errors.hpp"
#include "solver/comm/rank_placement.hpp"
#include "solver/comm/watchdog.hpp"

namespace a2::run {

/// Turns the two errors that all ranks share into one message and a status.
ExitStatus reporting_errors(const comm::Communicator& ranks, const std::function<ExitStatus()>& attempt);

/// Does `work` on the ranks that get a device, under a watchdog, while the rest sleep. All return the same status.
ExitStatus with_placement(const comm::Communicator& world, const comm::HardwareRequest& hardware,
                          const comm::UsableIslands& usable, double hang_limit,
                          const std::function<ExitStatus(comm::RankPlacement&, comm::Watchdog&)>& work);

}  // namespace a2::run
