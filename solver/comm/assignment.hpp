// Which ranks work, and on which GPU. Nothing here communicates, so every rank reaches the same answer.
#pragma once

#include <optional>
#include <vector>

#include "base/range.hpp"
#include "kernels/device/gpu_survey.hpp"

namespace a2::comm {

/// A rank's node, and the GPUs that it can see.
struct Candidate {
  int node = 0;
  std::vector<GpuId> visible_gpus;
};

struct Worker {
  int rank = 0;  ///< The worker's index among the candidates.
  int node = 0;
  std::optional<GpuId> gpu;
};

/// Lists the ranks that can work, node by node so that neighbouring slabs are close. A rank takes the first GPU
/// that it sees with room for it; if there is none, it does not work. For `ranks_per_gpu` 0 all work on their CPUs.
std::vector<Worker> assign_workers(const std::vector<Candidate>& candidates, int ranks_per_gpu);

/// The first workers of each island, as many as its counterpart in `kept` has.
std::vector<Worker> first_of_islands(const std::vector<Worker>& workers, const std::vector<Range>& islands,
                                     const std::vector<Range>& kept);

}  // namespace a2::comm
