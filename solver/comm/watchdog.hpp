#pragma once

#include <atomic>

#include "base/ticker.hpp"

namespace a2 {

/// Abandons the job if the thread that made it shows no sign of life for too long. That puts a deadline on every wait,
/// in MPI or on a GPU, though neither has a timeout of its own.
class Watchdog {
 public:
  explicit Watchdog(double limit_seconds);

  void set_limit(double seconds) { limit_seconds_ = seconds; }

 private:
  void look();

  const std::atomic<unsigned>& signs_;
  std::atomic<double> limit_seconds_;
  unsigned signs_seen_ = 0;
  double quiet_seconds_ = 0;
  Ticker ticker_;
};

}  // namespace a2
