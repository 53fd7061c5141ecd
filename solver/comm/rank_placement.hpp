// The placement of the ranks that mpirun started on nodes and GPUs. Surplus ranks sleep.
#pragma once

#include "solver/comm/assignment.hpp"
#include "solver/comm/parallel_context.hpp"

namespace a2::comm {

enum class DeviceKind : std::uint8_t { cpu, gpu };

/// The hardware that the command line asks for. What is unset is chosen automatically.
struct HardwareRequest {
  std::optional<DeviceKind> device;
  std::optional<TransportKind> transport;
  int ranks_per_gpu = 1;
};

/// Given the islands that are available, those that a job has work for: the first ranks of each, numbered anew.
using UsableIslands = std::function<std::vector<Range>(const std::vector<Range>&)>;

class RankPlacement {
 public:
  /// Places the ranks, collectively over `world`. Throws `InputError` if the request cannot be met.
  RankPlacement(const Communicator& world, const HardwareRequest& request, const UsableIslands& usable);

  bool works() const { return ranks_.has_value(); }
  int sleepers() const { return sleepers_; }

  /// Hardware that is there but goes unused, and why.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // The rest is only for ranks that work. `make_context` and `describe` are collective over those.
  const Communicator& ranks() const { return *ranks_; }
  ParallelContext make_context();

  /// Opens this rank's device anew, with a queue and memory of its own.
  std::unique_ptr<Device> open_device() const;

  /// A line for each node, with its ranks and their GPUs.
  std::vector<std::string> describe() const;

  /// The ranks that draw on the same memory as this one, itself included.
  std::vector<int> ranks_sharing_memory() const;

 private:
  void find_close_ranks(const Communicator& world);
  Connectivity connectivity() const;
  const Gpu* visible(const Worker& worker) const;
  bool is_close_to(const Worker& other) const;
  std::string nccl_obstacle() const;

  HardwareRequest request_;
  GpuSurvey survey_;
  std::vector<Worker> workers_;
  std::optional<Worker> own_;
  Index world_size_;
  std::vector<std::uint8_t> is_close_;  ///< Whether a rank of the world has a fast link to another, as [from][to].
  std::optional<Communicator> ranks_;
  int sleepers_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace a2::comm
