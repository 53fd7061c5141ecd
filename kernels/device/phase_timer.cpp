#include "kernels/device/phase_timer.hpp"

namespace a2 {

void PhaseTimer::begin_sample() {
  collect();
  sampling_ = true;
  weight_ = 1;
}

void PhaseTimer::weigh(double weight) {
  if (sampling_ && weight == 0 && weight_ != 0) {
    stamp(entered_.size(), "untimed");
    entered_.push_back({nullptr, 0});
  }
  weight_ = weight;
}

void PhaseTimer::end_sample() {
  if (sampling_) stamp(entered_.size(), "end of sample");
  sampling_ = false;
}

void PhaseTimer::collect() {
  if (!entered_.empty()) await_stamp(entered_.size());
  for (std::size_t n = 0; n < entered_.size(); ++n) {
    if (const auto [phase, weight] = entered_[n]; weight > 0) seconds_[phase] += weight * seconds_to_next_stamp(n);
  }
  entered_.clear();
}

std::map<std::string, double> PhaseTimer::shares() {
  collect();
  double total = 0;
  for (const auto& [phase, seconds] : seconds_) total += seconds;
  std::map<std::string, double> shares;
  for (const auto& [phase, seconds] : seconds_) shares[phase] = total > 0 ? seconds / total : 0;
  return shares;
}

}  // namespace a2
