#include "solver/run/stop_requests.hpp"

#include <array>
#include <cerrno>
#include <csignal>

#include "solver/run/checkpoint_timing.hpp"
#include "solver/run/slurm.hpp"

namespace a2 {
namespace {

std::atomic<bool> was_signalled = false;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  if (sigaction(signal, &action, nullptr) != 0) throw std::system_error(errno, std::generic_category(), "sigaction");
}

}  // namespace

std::string_view describe(StopReason reason) {
  constexpr std::array words{"nothing", "the wall-time limit", "a signal", "the stop file"};
  return words.at(static_cast<std::size_t>(reason));
}

void catch_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) handle(signal, [](int /*signal*/) { was_signalled = true; });
  handle(SIGXFSZ, SIG_IGN);
}

StopRequests::StopRequests(const Path& folder, double wall_limit, Stopwatch started)
    : stop_file_(folder / "STOP"), wall_limit_(wall_limit), started_(started) {
  if (const auto left = slurm_seconds_left()) wall_limit_ = std::min(wall_limit_, started_.seconds() + *left);
  const auto look = [this] {
    if (std::error_code unreachable; std::filesystem::exists(stop_file_, unreachable)) saw_stop_file_ = true;
  };
  look();
  lookout_.emplace(0.5, look);
}

StopReason StopRequests::reason(double checkpoint_seconds, double leg_seconds) const {
  if (saw_stop_file_) return StopReason::stop_file;
  if (was_signalled) return StopReason::signal;
  const double margin = stopping_margin(wall_limit_, checkpoint_seconds, leg_seconds);
  return started_.seconds() + margin >= wall_limit_ ? StopReason::wall_limit : StopReason::none;
}

void StopRequests::remove_stop_file() const {
  if (std::error_code read_only; saw_stop_file_) std::filesystem::remove(stop_file_, read_only);
}

}  // namespace a2
