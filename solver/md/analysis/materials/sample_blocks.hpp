// A series of samples that each have many numbers, kept as the sums of a few equal blocks, which grow with it.
#pragma once

#include <functional>
#include <vector>

#include "base/range.hpp"

namespace a2::md {

class SampleBlocks {
 public:
  using Numbers = std::vector<double>;

  struct Estimate {
    Numbers values;
    Numbers errors;  ///< Standard errors, or NaN with too few blocks.
  };

  /// Whenever there are `most_blocks`, which is even, they are joined in pairs.
  explicit SampleBlocks(std::size_t most_blocks) : most_blocks_(most_blocks) {}

  void add(const Numbers& sample);

  Index samples() const { return samples_; }
  Index block_size() const { return block_size_; }

  /// The mean of each block, the last of which may not be full.
  std::vector<Numbers> block_means() const;

  /// A function of the mean of all samples, with its errors by the jackknife over the full blocks. There must be a
  /// sample.
  Estimate estimate(const std::function<Numbers(const Numbers&)>& function) const;

  /// The list that a checkpoint holds.
  Numbers saved() const;
  void restore(const Numbers& list);

 private:
  std::size_t most_blocks_;
  Index samples_ = 0;
  Index block_size_ = 1;
  std::vector<Numbers> sums_;
};

}  // namespace a2::md
