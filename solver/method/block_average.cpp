#include "solver/method/block_average.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace a2 {

BlockAverage::BlockAverage(const std::vector<double>& saved)
    : first_(saved.at(0)),
      samples_(saved.at(1)),
      sum_(saved.at(2)),
      sum_of_squares_(saved.at(3)),
      block_size_(saved.at(4)),
      open_block_(saved.at(5)),
      blocks_(saved.begin() + 6, saved.end()) {}

std::vector<double> BlockAverage::saved() const {
  std::vector<double> values{first_, samples_, sum_, sum_of_squares_, block_size_, open_block_};
  values.insert(values.end(), blocks_.begin(), blocks_.end());
  return values;
}

void BlockAverage::add(double value) {
  constexpr std::size_t most_blocks = 32;
  if (samples_++ == 0) first_ = value;
  const double departure = value - first_;
  sum_ += departure;
  sum_of_squares_ += departure * departure;
  open_block_ += departure;
  if (std::fmod(samples_, block_size_) != 0) return;

  blocks_.push_back(std::exchange(open_block_, 0) / block_size_);
  if (blocks_.size() < most_blocks) return;
  for (std::size_t n = 0; n < most_blocks / 2; ++n) blocks_[n] = (blocks_[2 * n] + blocks_[2 * n + 1]) / 2;
  blocks_.resize(most_blocks / 2);
  block_size_ *= 2;
}

double BlockAverage::standard_deviation() const {
  return std::sqrt(std::fmax(0, sum_of_squares_ / samples_ - std::pow(sum_ / samples_, 2)));
}

double BlockAverage::error() const {
  const auto count = static_cast<double>(blocks_.size());
  const double mean = std::reduce(blocks_.begin(), blocks_.end()) / count;
  double scatter = 0;
  for (const double block : blocks_) scatter += (block - mean) * (block - mean);
  return std::sqrt(scatter / (count - 1) * block_size_ / samples_);
}

bool BlockAverage::error_is_honest() const {
  constexpr double least_independent_samples_in_a_block = 3;
  if (block_size_ < least_independent_samples_in_a_block) return false;
  const double variance_of_blocks = error() * error() * samples_ / block_size_;
  return least_independent_samples_in_a_block * variance_of_blocks <= standard_deviation() * standard_deviation();
}

}  // namespace a2
