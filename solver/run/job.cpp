#include "solver/run/job.hpp"

#include <fmt/core.h>

namespace a2::run {

ExitStatus reporting_errors(const comm::Communicator& ranks, const std::function<ExitStatus()>& attempt) {
  const auto report = [&](const std::exception& error, ExitStatus status) {
    if (ranks.is_root()) std::fputs(fmt::format("a2solve: error: {}\n", error.what()).c_str(), stderr);
    return status;
  };
  try {
    return attempt();
  } catch (const InputError& error) {
    return report(error, ExitStatus::bad_input);
  } catch (const SimulationError& error) {
    return report(error, ExitStatus::failed);
  }
}

ExitStatus with_placement(const comm::Communicator& world, const comm::HardwareRequest& hardware,
                          const comm::UsableIslands& usable, double hang_limit,
                          const std::function<ExitStatus(comm::RankPlacement&, comm::Watchdog&)>& work) {
  std::optional<comm::Watchdog> watchdog(hang_limit);
  comm::RankPlacement placement(world, hardware, usable);
  ExitStatus status = ExitStatus::finished;
  if (placement.works()) {
    status = reporting_errors(placement.ranks(), [&] { return work(placement, *watchdog); });
  } else {
    watchdog.reset();
  }
  return static_cast<ExitStatus>(world.max_while_sleeping(static_cast<int>(status)));
}

}  // namespace a2::run
