#include "solver/md/analysis/materials/sample_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace a2::md {
namespace {

void add_times(SampleBlocks::Numbers& sum, double factor, const SampleBlocks::Numbers& part) {
  sum.resize(part.size());
  for (std::size_t n = 0; n < part.size(); ++n) sum[n] += factor * part[n];
}

SampleBlocks::Numbers sum_of(std::span<const SampleBlocks::Numbers> parts, double factor) {
  SampleBlocks::Numbers sum;
  for (const SampleBlocks::Numbers& part : parts) add_times(sum, factor, part);
  return sum;
}

}  // namespace

void SampleBlocks::add(const Numbers& sample) {
  if (samples_ == block_size_ * static_cast<Index>(most_blocks_)) {
    for (std::size_t n = 0; n < most_blocks_ / 2; ++n) sums_[n] = sum_of(std::span(sums_).subspan(2 * n, 2), 1);
    sums_.resize(most_blocks_ / 2);
    block_size_ *= 2;
  }
  if (samples_++ % block_size_ == 0) sums_.emplace_back();
  add_times(sums_.back(), 1, sample);
}

std::vector<SampleBlocks::Numbers> SampleBlocks::block_means() const {
  std::vector<Numbers> means(sums_.size());
  for (Index n = 0; n < std::ssize(sums_); ++n)
    add_times(means[n], 1 / static_cast<double>(std::min(block_size_, samples_ - n * block_size_)), sums_[n]);
  return means;
}

SampleBlocks::Estimate SampleBlocks::estimate(const std::function<Numbers(const Numbers&)>& function) const {
  constexpr Index least_blocks = 8;
  Estimate estimate{function(sum_of(sums_, 1 / static_cast<double>(samples_))), {}};
  const Index blocks = samples_ / block_size_;
  estimate.errors.assign(estimate.values.size(), blocks < least_blocks ? std::numeric_limits<double>::quiet_NaN() : 0);
  if (blocks < least_blocks) return estimate;

  const double per_sample = 1 / static_cast<double>((blocks - 1) * block_size_);
  const Numbers all = sum_of(std::span(sums_).first(blocks), per_sample);
  std::vector<Numbers> without_one;
  for (Index n = 0; n < blocks; ++n) {
    Numbers mean = all;
    add_times(mean, -per_sample, sums_[n]);
    without_one.push_back(function(mean));
  }
  const Numbers centre = sum_of(without_one, 1 / static_cast<double>(blocks));
  const double weight = static_cast<double>((blocks - 1) * block_size_) / static_cast<double>(samples_);
  for (std::size_t m = 0; m < centre.size(); ++m) {
    for (const Numbers& values : without_one) estimate.errors[m] += weight * std::pow(values[m] - centre[m], 2);
    estimate.errors[m] = std::sqrt(estimate.errors[m]);
  }
  return estimate;
}

/// The list has the number of samples, the size of a block, and then each block's sums.
SampleBlocks::Numbers SampleBlocks::saved() const {
  Numbers list{static_cast<double>(samples_), static_cast<double>(block_size_)};
  for (const Numbers& sum : sums_) list.insert(list.end(), sum.begin(), sum.end());
  return list;
}

void SampleBlocks::restore(const Numbers& list) {
  samples_ = static_cast<Index>(list.at(0));
  block_size_ = static_cast<Index>(list.at(1));
  sums_.resize(ceil_div(samples_, block_size_));
  auto next = list.begin() + 2;
  for (Numbers& sum : sums_) {
    const Index width = (std::ssize(list) - 2) / std::ssize(sums_);
    sum.assign(next, next + width);
    next += width;
  }
}

}  // namespace a2::md
