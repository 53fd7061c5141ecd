#pragma once

#include "solver/run/case.hpp"
#include "solver/run/log.hpp"

namespace a2 {

/// Saves and restores a run's state over its ranks. Everything is collective.
class Checkpointer {
 public:
  Checkpointer(Communicator ranks, Path run_folder, const Case& run_case, Log& log);

  /// Restores the newest sound checkpoint, and returns whether there was any. Throws `InputError` if it is of another
  /// case, or if all are damaged.
  bool restore(Method& method);

  void save(Method& method);

 private:
  /// What is wrong with the checkpoint; empty if it was restored.
  std::string try_to_restore(const Checkpoint& checkpoint, Method& method);
  void refuse_other_case(const Manifest& manifest) const;
  Shard write_own_shard(const Checkpoint& checkpoint, const std::vector<SharedArray>& arrays);
  void remove_old_checkpoints();

  Communicator ranks_;
  Path run_folder_;
  const Case& case_;
  Log& log_;
  std::optional<Path> local_dir_;
  std::vector<Index> kept_steps_;  ///< Of the checkpoints that are not known to be damaged, oldest first.
};

}  // namespace a2
