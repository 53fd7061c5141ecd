// The sizes of an all-to-all exchange, as the ranks have agreed on them.
#pragma once

#include <vector>

#include "solver/comm/parallel_context.hpp"

namespace a2::comm {

/// Numbers of items, with an entry for each rank.
struct Traffic {
  Traffic() = default;

  /// Tells the ranks how many items this one will send to each, in one collective call.
  Traffic(const ParallelContext& context, std::vector<Index> to_each_rank);

  Index total_sent() const { return std::reduce(sent.begin(), sent.end()); }
  Index total_received() const { return std::reduce(received.begin(), received.end()); }

  std::vector<Index> sent;
  std::vector<Index> received;

  // Only GPUs that write into each other's inboxes need these. Otherwise they are empty.
  std::vector<Index> first_in_inbox;  ///< Where this rank's items begin in each rank's inbox.
  std::vector<Index> inbox_items;     ///< All the items that each rank receives.
};

}  // namespace a2::comm
