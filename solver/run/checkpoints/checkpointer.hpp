// Asynchronous checkpoints, by a two-phase commit.
#pragma once

#include <atomic>

#include "solver/run/case.hpp"

namespace a2::run {

/// Takes one checkpoint at a time through its two phases, while the run goes on: each rank's writer drains a shard, and
/// then the root's commits the manifest. The main thread moves the phases on, so no writer waits for another's disk.
class Checkpointer {
 public:
  /// Continues a run's series of checkpoints. `kept` are those that a resumed run builds on, oldest first. Any later
  /// ones are removed.
  Checkpointer(comm::Communicator ranks, Path run_folder, const Case& run_case, std::vector<io::CheckpointId> kept);

  /// Copies the method's state and begins to write it, collectively.
  void begin(method::Method& method, io::AsyncWriter& writer);

  bool is_under_way() const { return manifest_.has_value(); }
  bool own_part_is_done() const { return own_part_is_done_; }

  /// Moves on to the next phase, collectively, once every rank's own part is done.
  void end_phase(io::AsyncWriter& writer);

  /// Frees the space of a checkpoint that will never be committed. Every writer must be idle.
  void give_up();

  std::optional<io::CheckpointId> newest() const;

  /// The seconds from the beginning of the last checkpoint to its commit.
  std::optional<double> last_seconds() const { return last_seconds_; }

 private:
  void write_own_shard(const std::vector<io::DistributedArray>& arrays, io::AsyncWriter& writer);
  void gather_shards();
  void commit();

  comm::Communicator ranks_;
  Path run_folder_;
  const Case& case_;
  std::vector<io::CheckpointId> kept_;
  Stopwatch since_begun_;
  std::optional<double> last_seconds_;

  // The writer's thread owns these while it does its part.
  std::optional<io::Manifest> manifest_;
  io::Shard own_shard_;
  bool is_committed_ = false;
  std::atomic<bool> own_part_is_done_ = false;
};

}  // namespace a2::run
