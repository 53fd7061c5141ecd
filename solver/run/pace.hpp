#pragma once

#include "base/range.hpp"

namespace a2 {

/// How fast a run steps, and what follows from that. Every rank records the same times, so all decide alike.
class Pace {
 public:
  void record(Index steps, double seconds) {
    if (steps_ == 0) warm_up_seconds_ = seconds;
    steps_ += steps;
    seconds_ += seconds;
    ++legs_;
  }

  Index steps() const { return steps_; }
  double seconds() const { return seconds_; }

  /// Without the first step, which pays for page faults and for libraries that load on first use.
  double seconds_per_step() const {
    return steps_ > 1 ? (seconds_ - warm_up_seconds_) / static_cast<double>(steps_ - 1) : seconds_;
  }

  /// Legs are short enough that a signal or a blow-up is noticed at once. The first is one step.
  Index steps_in_next_leg() const {
    constexpr double leg_seconds = 0.25;
    return steps_ == 0 ? 1 : static_cast<Index>(std::clamp(leg_seconds / seconds_per_step(), 1.0, 1000.0));
  }

  /// A timed step is slower on a GPU, so only a few are.
  bool times_next_leg() const { return legs_ % 8 == 1; }

 private:
  Index legs_ = 0;
  Index steps_ = 0;
  double seconds_ = 0;
  double warm_up_seconds_ = 0;
};

}  // namespace a2
