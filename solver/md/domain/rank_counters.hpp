// The counts that the host needs from the device in order to size an exchange, fetched in one copy.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/device/scan.hpp"
#include "kernels/md/atoms/rank_slots.hpp"

namespace a2::md {

/// The memory of `RankSlots`, with a count for each rank and one for this rank's own ghosts.
class RankCounters {
 public:
  RankCounters(Device& device, int ranks)
      : device_(device),
        ranks_(ranks),
        counts_(device, "counts by rank", ranks + 2),
        offsets_(device, "counts by rank", ranks + 1),
        on_host_(device, "counts by rank", ranks + 2, Placement::host) {}

  RankSlots slots() const { return {counts_.data(), offsets_.data()}; }

  /// A place for `Sorting::crowding`, which travels with the counts.
  Index* crowding_on_device() const { return counts_.data() + ranks_ + 1; }

  /// Queues the copy of the counts, and their scan. A lone rank sends nothing, so its offsets stay zero.
  void start_fetch() {
    device_.copy(on_host_.data(), counts_.data(), counts_.bytes());
    device_.mark();
    if (ranks_ > 1) exclusive_scan(device_, counts_.data(), offsets_.data(), offsets_.size());
  }

  /// Waits for the copy alone, and returns the count for each rank.
  std::vector<Index> finish_fetch() {
    device_.wait_for_mark();
    return {on_host_.data(), on_host_.data() + ranks_};
  }

  Index own_ghosts() const { return on_host_.data()[ranks_]; }
  Index crowding() const { return on_host_.data()[ranks_ + 1]; }

 private:
  Device& device_;
  int ranks_;
  Buffer<Index> counts_;
  Buffer<Index> offsets_;
  Buffer<Index> on_host_;
};

}  // namespace a2::md
