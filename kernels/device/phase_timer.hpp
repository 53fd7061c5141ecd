// The time by phase that a run reports, sampled on either processor.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace a2 {

/// Splits a device's time between named phases. It samples: outside `begin_sample` and `end_sample`, `enter` is free.
class PhaseTimer {
 public:
  PhaseTimer() = default;
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  virtual ~PhaseTimer() = default;

  /// Begins a sample, once the device has finished the previous one.
  void begin_sample();
  void end_sample();
  bool is_sampling() const { return sampling_; }

  /// Work queued from here on belongs to `phase`, which is a string literal.
  void enter(const char* phase) {
    if (!sampling_ || weight_ == 0) return;
    stamp(entered_.size(), phase);
    entered_.push_back({phase, weight_});
  }

  /// The phases entered from here on count `weight` times, so that one timed step can stand for many. With 0, nothing
  /// is timed. A sample begins with 1.
  void weigh(double weight);

  /// Each phase's fraction of the sampled time. Waits for the device to finish the last sample.
  std::map<std::string, double> shares();

 private:
  virtual void stamp(std::size_t number, const char* phase) = 0;
  virtual void await_stamp(std::size_t /*number*/) const {}
  virtual double seconds_to_next_stamp(std::size_t number) const = 0;
  void collect();

  struct Entered {
    const char* phase;
    double weight;
  };

  bool sampling_ = false;
  double weight_ = 1;
  std::vector<Entered> entered_;
  std::map<std::string, double> seconds_;
};

}  // namespace a2
