#pragma once

#include <vector>

namespace a2 {

/// The mean of a correlated series, with an error bar from the scatter of 16 to 32 blocks. The blocks grow with the
/// series, and the bar is honest once each is longer than the series' memory.
class BlockAverage {
 public:
  BlockAverage() = default;
  explicit BlockAverage(const std::vector<double>& saved);
  std::vector<double> saved() const;

  void add(double value);

  double samples() const { return samples_; }
  double mean() const { return first_ + sum_ / samples_; }
  double standard_deviation() const;

  /// NaN with fewer than two samples.
  double error() const;

  /// Whether the blocks have outgrown the series' memory, as they have once their means scatter far less than its
  /// values.
  bool error_is_honest() const;

 private:
  // Sums are of departures from the first value, so that a small variance is not lost to cancellation.
  double first_ = 0;
  double samples_ = 0;
  double sum_ = 0;
  double sum_of_squares_ = 0;
  double block_size_ = 1;
  double open_block_ = 0;
  std::vector<double> blocks_;
};

}  // namespace a2
