#include "solver/run/signals.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace a2 {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_requested = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    if (sigaction(signal, &action, nullptr) != 0) throw std::system_error(errno, std::generic_category(), "sigaction");
  }
}

bool stop_was_requested() { return stop_requested; }

}  // namespace a2
