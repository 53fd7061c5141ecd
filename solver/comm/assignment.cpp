#include "solver/comm/assignment.hpp"

#include <algorithm>
#include <map>

namespace a2::comm {

std::vector<Worker> assign_workers(const std::vector<Candidate>& candidates, int ranks_per_gpu) {
  std::vector<Worker> workers;
  std::map<std::pair<int, GpuId>, int> users;
  for (int rank = 0; rank < std::ssize(candidates); ++rank) {
    const Candidate& candidate = candidates[rank];
    if (ranks_per_gpu == 0) {
      workers.push_back({rank, candidate.node, std::nullopt});
      continue;
    }
    const auto has_room = [&](const GpuId& gpu) { return users[{candidate.node, gpu}] < ranks_per_gpu; };
    const auto gpu = std::ranges::find_if(candidate.visible_gpus, has_room);
    if (gpu == candidate.visible_gpus.end()) continue;
    ++users[{candidate.node, *gpu}];
    workers.push_back({rank, candidate.node, *gpu});
  }
  std::ranges::stable_sort(workers, {}, &Worker::node);
  return workers;
}

std::vector<Worker> first_of_islands(const std::vector<Worker>& workers, const std::vector<Range>& islands,
                                     const std::vector<Range>& kept) {
  std::vector<Worker> first;
  for (std::size_t n = 0; n < kept.size(); ++n)
    std::copy_n(workers.begin() + islands[n].begin, kept[n].size(), std::back_inserter(first));
  return first;
}

}  // namespace a2::comm
