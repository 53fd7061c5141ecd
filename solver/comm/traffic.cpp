#include "solver/comm/traffic.hpp"

namespace a2::comm {

Traffic::Traffic(const ParallelContext& context, std::vector<Index> to_each_rank) : sent(std::move(to_each_rank)) {
  const int ranks = context.size();
  if (!context.transports().contains(TransportKind::peer)) {
    received = ranks > 1 ? context.ranks().all_to_all(sent) : sent;
    return;
  }
  const std::vector<Index> all = context.ranks().all_gather_rows<Index>(sent);
  inbox_items.resize(ranks);
  for (int from = 0; from < ranks; ++from) {
    const Index* const row = all.data() + Index{from} * ranks;
    if (from == context.rank()) first_in_inbox = inbox_items;
    received.push_back(row[context.rank()]);
    for (int to = 0; to < ranks; ++to) inbox_items[to] += row[to];
  }
}

}  // namespace a2::comm
