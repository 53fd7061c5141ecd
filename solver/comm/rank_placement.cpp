#include "solver/comm/rank_placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/build.hpp"
#include "base/errors.hpp"
#include "solver/comm/with_nccl.hpp"

namespace a2::comm {
namespace {

std::vector<Candidate> gather_candidates(const Communicator& world, const GpuSurvey& survey) {
  struct VisibleGpu {
    int rank;
    GpuId gpu;
  };
  std::vector<VisibleGpu> own;
  own.reserve(survey.usable.size());
  for (const Gpu& gpu : survey.usable) own.push_back({world.rank(), gpu.id});
  std::vector<Candidate> candidates;
  for (const int node : world.all_gather(world.node())) candidates.push_back({node, {}});
  for (const auto& [rank, gpu] : world.all_gather_v<VisibleGpu>(own)) candidates[rank].visible_gpus.push_back(gpu);
  return candidates;
}

std::size_t count_gpus(const std::vector<Candidate>& candidates) {
  std::set<std::pair<int, GpuId>> gpus;
  for (const Candidate& candidate : candidates) {
    for (const GpuId& gpu : candidate.visible_gpus) gpus.emplace(candidate.node, gpu);
  }
  return gpus.size();
}

bool slurm_allocated_gpus() {
  const char* count = std::getenv("SLURM_GPUS_ON_NODE");
  return count != nullptr && std::strtol(count, nullptr, 10) > 0;
}

}  // namespace

RankPlacement::RankPlacement(const Communicator& world, const HardwareRequest& request, const UsableIslands& usable)
    : request_(request), world_size_(world.size()) {
  if (request.device != DeviceKind::cpu) survey_ = survey_gpus();
  const std::vector<Candidate> candidates = gather_candidates(world, survey_);
  const std::size_t gpus = count_gpus(candidates);

  const bool were_allocated = world.sum({!request.device && slurm_allocated_gpus() ? 1 : 0}).front() > 0;
  const bool expected_gpu = survey_.gpus_present || were_allocated || request.device == DeviceKind::gpu;
  const std::string obstacle =
      world.first_text(expected_gpu && !survey_.obstacle.empty() ? host_name() + ": " + survey_.obstacle : "");
  if (gpus == 0 && request.device == DeviceKind::gpu) throw InputError("--device gpu: no GPU is usable on " + obstacle);
  if (gpus == 0 && were_allocated) {
    throw InputError(fmt::format(
        "Slurm has allocated GPUs (SLURM_GPUS_ON_NODE), but none is usable on {}. To run on CPUs all the same, give "
        "--device cpu",
        obstacle));
  }
  if (!obstacle.empty()) {
    warnings_.push_back(fmt::format("GPUs ARE PRESENT BUT UNUSABLE on {}. The run goes on {}.", obstacle,
                                    gpus == 0 ? "on CPUs, far more slowly" : "without them"));
  }

  workers_ = assign_workers(candidates, gpus > 0 ? request.ranks_per_gpu : 0);
  const std::size_t available = workers_.size();
  find_close_ranks(world);
  const std::vector<Range> islands = Topology(connectivity(), std::nullopt).islands();
  workers_ = first_of_islands(workers_, islands, usable(islands));
  sleepers_ = world.size() - static_cast<int>(workers_.size());
  if (workers_.size() < gpus) {
    warnings_.push_back(fmt::format(
        "only {} of {} GPUs work: {}.", workers_.size(), gpus,
        workers_.size() < available ? "the case is too small for more" : "start a rank for each to use them all"));
  }
  if (gpus > 0 && request.ranks_per_gpu > 1) {
    warnings_.emplace_back("ranks that share a GPU take turns on it, which is very slow unless CUDA MPS is running.");
  }
  const auto own = std::ranges::find(workers_, world.rank(), &Worker::rank);
  ranks_ = world.subgroup(own != workers_.end(), static_cast<int>(own - workers_.begin()));
}

const Gpu* RankPlacement::visible(const Worker& worker) const {
  const auto gpu = std::ranges::find(survey_.usable, worker.gpu, &Gpu::id);
  return worker.node == own_->node && gpu != survey_.usable.end() ? &*gpu : nullptr;
}

bool RankPlacement::is_close_to(const Worker& other) const {
  if constexpr (with_cuda) {
    if (const Gpu* gpu = visible(*own_)) {
      const Gpu* peer = visible(other);
      return peer != nullptr && gpu_reaches_peer(gpu->ordinal, peer->ordinal);
    }
  }
  return other.node == own_->node;
}

void RankPlacement::find_close_ranks(const Communicator& world) {
  std::vector<std::uint8_t> own_row(world.size());
  if (const auto own = std::ranges::find(workers_, world.rank(), &Worker::rank); own != workers_.end()) {
    own_ = *own;
    for (const Worker& other : workers_) own_row[other.rank] = is_close_to(other) ? 1 : 0;
  }
  is_close_ = world.all_gather_v<std::uint8_t>(own_row);
}

Connectivity RankPlacement::connectivity() const {
  const auto reaches = [this](int a, int b) {
    return is_close_[workers_[a].rank * world_size_ + workers_[b].rank] != 0;
  };
  return {static_cast<int>(workers_.size()), workers_.front().gpu.has_value(), nccl_obstacle(),
          [reaches](int a, int b) { return reaches(a, b) && reaches(b, a); }};
}

std::string RankPlacement::nccl_obstacle() const {
  if (!with_nccl) return "this a2solve was built without NCCL";
  std::set<std::pair<int, std::optional<GpuId>>> gpus;
  for (const Worker& worker : workers_) gpus.emplace(worker.node, worker.gpu);
  return gpus.size() < workers_.size() ? "NCCL allows only one rank on a GPU" : "";
}

ParallelContext RankPlacement::make_context() {
  Topology topology(connectivity(), request_.transport);
  const bool peer_is_hidden = std::ranges::any_of(workers_, [&](const Worker& other) {
    return other.gpu && other.node == own_->node && visible(other) == nullptr;
  });
  if (const std::string host = ranks_->first_text(peer_is_hidden ? host_name() : ""); !host.empty()) {
    warnings_.push_back(fmt::format(
        "ranks on {} cannot see each other's GPUs, so they cannot use NVLink. Let every rank see them all; under "
        "Slurm, use --gpus-per-node with --gpu-bind=none.",
        host));
  }
  if (own_->gpu && topology.islands().size() > 1 && !request_.transport && !nccl_obstacle().empty()) {
    warnings_.push_back(fmt::format("messages between islands go through the hosts, since {}.", nccl_obstacle()));
  }
  return {*ranks_, open_device(), std::move(topology)};
}

std::unique_ptr<Device> RankPlacement::open_device() const {
  if constexpr (with_cuda) {
    if (const Gpu* gpu = visible(*own_)) return make_cuda_device(gpu->ordinal);
  }
  return make_cpu_device();
}

std::vector<std::string> RankPlacement::describe() const {
  const Gpu* gpu = visible(*own_);
  const std::vector<std::string> hosts = ranks_->all_gather_text(host_name());
  const std::vector<std::string> models = ranks_->all_gather_text(gpu != nullptr ? gpu->name : "");
  const std::vector<int> ordinals = ranks_->all_gather(gpu != nullptr ? gpu->ordinal : 0);

  std::vector<std::string> lines;
  for (std::size_t first = 0, end = 0; first < workers_.size(); first = end) {
    std::string gpus;
    for (; end < workers_.size() && workers_[end].node == workers_[first].node; ++end) {
      gpus += fmt::format("{}{}", end > first ? ", " : "", ordinals[end]);
    }
    const bool several = end - first > 1;
    lines.push_back(fmt::format(
        "{}: {} on {}", hosts[first],
        several ? fmt::format("ranks {}-{}", first, end - 1) : fmt::format("rank {}", first),
        gpu == nullptr ? "the CPU" : fmt::format("GPU{} {} ({})", several ? "s" : "", gpus, models[first])));
  }
  return lines;
}

std::vector<int> RankPlacement::ranks_sharing_memory() const {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(workers_); ++rank) {
    if (workers_[rank].node == own_->node && workers_[rank].gpu == own_->gpu) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace a2::comm
