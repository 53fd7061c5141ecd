#include "solver/run/checkpoints/restore.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "io/state/checkpoint_reader.hpp"
#include "solver/run/checkpoints/key_changes.hpp"

namespace a2::run {
namespace {

/// Restores one checkpoint. Returns what is wrong with it; empty if it was restored.
std::string try_to_restore(const comm::Communicator& ranks, const Path& run_folder, io::CheckpointId id,
                           const Case& run_case, method::Method& method, Resumption& resumption) {
  const io::Checkpoint checkpoint(run_folder, id);
  const std::vector<io::DistributedArray> arrays = method.arrays();
  io::Manifest& manifest = resumption.checkpoint;
  std::string damage;
  ranks.check_together([&] {
    try {
      manifest = checkpoint.read_manifest();
      resumption.changes = changes_since(manifest, run_case);
      refuse_other_case(resumption.changes, manifest, run_case, run_folder);
      method.check_input(manifest.state);
      // One rank verifies each shard, however many go on to read a part of it.
      const Range own = even_share(std::ssize(manifest.shards), ranks.size(), ranks.rank());
      for (Index shard = own.begin; shard < own.end; ++shard) checkpoint.verify(manifest.shards[shard]);
    } catch (const io::DamagedCheckpoint& error) {
      damage = error.what();
    }
  });
  damage = ranks.first_text(damage);
  if (damage.empty()) {
    io::CheckpointReader reader(checkpoint, manifest);
    for (const io::DistributedArray& array : arrays) reader.load(array);
    method.resume(manifest.state);
  }
  return damage;
}

}  // namespace

std::optional<Resumption> restore_newest(const comm::Communicator& ranks, const Path& run_folder, const Case& run_case,
                                         method::Method& method, Log& log) {
  Resumption resumption;
  std::vector<io::CheckpointId>& kept = resumption.kept;
  if (ranks.is_root()) {
    for (const io::Checkpoint& checkpoint : io::Checkpoint::all_in(run_folder))
      kept.insert(kept.begin(), checkpoint.id());
  }
  for (kept = ranks.all_gather_v<io::CheckpointId>(kept); !kept.empty(); kept.pop_back()) {
    const std::string damage = try_to_restore(ranks, run_folder, kept.back(), run_case, method, resumption);
    if (damage.empty()) return resumption;
    log.warn(fmt::format("the checkpoint of {} is damaged or unfinished: {}", kept.back().describe(), damage));
  }
  ranks.check_together([&] {
    if (!ranks.is_root() || !io::Checkpoint::any_was_committed(run_folder)) return;
    throw InputError(
        fmt::format("no checkpoint in {} is sound. --fresh starts again from step 0, and keeps the old files",
                    run_folder.string()));
  });
  return std::nullopt;
}

}  // namespace a2::run
