#include "solver/run/checkpointer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "solver/run/output_folder.hpp"

namespace a2 {
namespace {

/// A file that goes when its owner does.
class ScratchFile {
 public:
  explicit ScratchFile(Path path) : path_(std::move(path)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code already_gone;
    std::filesystem::remove(path_, already_gone);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace

Checkpointer::Checkpointer(Communicator ranks, Path run_folder, const Case& run_case, Log& log)
    : ranks_(std::move(ranks)), run_folder_(std::move(run_folder)), case_(run_case), log_(log) {
  const CheckpointPolicy& policy = case_.checkpoints;
  // The default is a mount point: where it is absent, there is no local SSD to make it on.
  if (!policy.names_local_dir && access(policy.local_dir.c_str(), W_OK) != 0) return;
  if (const auto obstacle = obstacle_to_writing(policy.local_dir)) {
    log_.warn(fmt::format("checkpoint.local_dir: cannot write in {}: {}. Checkpoints go straight to the output folder.",
                          policy.local_dir.string(), *obstacle));
  } else {
    local_dir_ = policy.local_dir;
  }
}

bool Checkpointer::restore(Method& method) {
  std::vector<Index> steps;
  if (ranks_.is_root()) {
    for (const Checkpoint& checkpoint : Checkpoint::all_in(run_folder_)) {
      if (checkpoint.is_committed()) steps.push_back(checkpoint.step());
    }
  }
  steps = ranks_.concatenate<Index>(steps);
  if (steps.empty()) return false;

  for (auto step = steps.begin(); step != steps.end(); ++step) {
    const std::string damage = try_to_restore(Checkpoint(run_folder_, *step), method);
    if (damage.empty()) {
      kept_steps_.assign(steps.rbegin(), std::make_reverse_iterator(step));
      return true;
    }
    log_.warn(fmt::format("the checkpoint of step {} is damaged: {}", *step, damage));
  }
  throw InputError(fmt::format(
      "no checkpoint in {} is sound. --fresh starts again from step 0, and keeps the old files", run_folder_.string()));
}

std::string Checkpointer::try_to_restore(const Checkpoint& checkpoint, Method& method) {
  const std::vector<SharedArray> arrays = method.arrays();
  Manifest manifest;
  std::string damage;
  ranks_.check_together([&] {
    try {
      manifest = checkpoint.read_manifest();
      refuse_other_case(manifest);
      method.check_input(manifest.state);
      for (const Shard& shard : manifest.shards) {
        if (!overlap(shard.rows, arrays.front().rows).empty()) checkpoint.verify(shard);
      }
    } catch (const DamagedCheckpoint& error) {
      damage = error.what();
    }
  });
  damage = ranks_.first_text(damage);
  if (damage.empty()) {
    checkpoint.load(manifest, arrays);
    method.resume(manifest.state);
  }
  return damage;
}

void Checkpointer::refuse_other_case(const Manifest& manifest) const {
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  std::string changes;
  for (const std::string& key : manifest.settings.differences(case_.settings)) {
    if (may_change_on_resume(key)) continue;
    changes += fmt::format("\n  {} was {}, and is now {}", key, shown(manifest.settings.value_of(key)),
                           shown(case_.settings.value_of(key)));
  }
  if (changes.empty()) return;
  throw InputError(
      fmt::format("{} holds a run of another case. Choose another --output, or set it aside with --fresh{}",
                  run_folder_.string(), changes));
}

void Checkpointer::save(Method& method) {
  if (!kept_steps_.empty() && kept_steps_.back() == method.step()) return;
  const Checkpoint checkpoint(run_folder_, method.step());
  if (ranks_.is_root()) checkpoint.remove();  // Anything there is damaged or unfinished.
  ranks_.barrier();

  const std::vector<SharedArray> arrays = method.arrays();
  const Shard own = write_own_shard(checkpoint, arrays);
  const std::vector<Range> rows = ranks_.gather(own.rows);
  const std::vector<Index> bytes = ranks_.gather(own.bytes);
  const std::vector<std::string> checksums = ranks_.gather_text(own.checksum);

  kept_steps_.push_back(method.step());
  if (!ranks_.is_root()) return;
  Manifest manifest{method.step(), method.time(), case_.settings, {}, {}, method.state(), method.coordinates()};
  for (const SharedArray& array : arrays) manifest.arrays[array.name] = {array.shape, array.precision};
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    manifest.shards.push_back({Checkpoint::shard_name(rank), rows[rank], bytes[rank], checksums[rank]});
  }
  checkpoint.commit(manifest);
  remove_old_checkpoints();
}

/// HDF5 writes out of order, which suits a local disk. A shared or object store does better with one plain copy.
Shard Checkpointer::write_own_shard(const Checkpoint& checkpoint, const std::vector<SharedArray>& arrays) {
  Shard shard{Checkpoint::shard_name(ranks_.rank()), arrays.front().rows, 0, ""};
  const Path durable = checkpoint.folder() / shard.file;
  const auto write = [&](const Path& path) {
    write_shard(path, arrays);
    shard.bytes = static_cast<Index>(std::filesystem::file_size(path));
    shard.checksum = checksum_of_file(path);
  };
  std::filesystem::create_directories(checkpoint.folder());
  if (local_dir_) {
    const ScratchFile local(*local_dir_ / fmt::format("a2solve-{}-{}", getpid(), shard.file));
    try {
      write(local.path());
    } catch (const std::runtime_error& error) {
      Log(true).warn(
          fmt::format("{}. Rank {} writes straight to the output folder from now on.", error.what(), ranks_.rank()));
      local_dir_.reset();
    }
    if (local_dir_) std::filesystem::copy_file(local.path(), durable);
  }
  if (!local_dir_) write(durable);
  make_durable(durable);
  return shard;
}

void Checkpointer::remove_old_checkpoints() {
  const Index oldest_kept = kept_steps_[std::max<Index>(0, std::ssize(kept_steps_) - case_.checkpoints.keep)];
  for (const Checkpoint& checkpoint : Checkpoint::all_in(run_folder_)) {
    if (checkpoint.step() < oldest_kept) checkpoint.remove();
  }
}

}  // namespace a2
