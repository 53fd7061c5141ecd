#include "solver/run/checkpoints/checkpointer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "solver/run/checkpoints/rewind.hpp"

namespace a2::run {
namespace {

/// Keeps NaN and infinity out of a checkpoint. The methods stop at a blow-up by themselves, so this is the last guard.
void refuse_non_finite(const std::string& name, std::span<const double> values) {
  if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }))
    throw std::domain_error(fmt::format("the state is not finite in {}", name));
}

std::vector<io::DistributedArray> refusing_non_finite(std::vector<io::DistributedArray> arrays) {
  for (io::DistributedArray& array : arrays) {
    array.get = [name = array.name, get = array.get](Range rows, std::span<double> values) {
      get(rows, values);
      refuse_non_finite(name, values);
    };
  }
  return arrays;
}

}  // namespace

Checkpointer::Checkpointer(comm::Communicator ranks, Path run_folder, const Case& run_case,
                           std::vector<io::CheckpointId> kept)
    : ranks_(std::move(ranks)), run_folder_(std::move(run_folder)), case_(run_case), kept_(std::move(kept)) {
  if (!ranks_.is_root()) return;
  for (const io::Checkpoint& checkpoint : io::Checkpoint::all_in(run_folder_)) {
    if (checkpoint.id() > newest()) checkpoint.remove();
  }
}

std::optional<io::CheckpointId> Checkpointer::newest() const {
  return kept_.empty() ? std::nullopt : std::optional(kept_.back());
}

void Checkpointer::begin(method::Method& method, io::AsyncWriter& writer) {
  since_begun_ = {};
  const std::vector<io::DistributedArray> arrays = refusing_non_finite(method.frozen_arrays(writer));
  manifest_ = {method.step(),  method.time(),        case_.settings,    {}, {},
               method.state(), method.coordinates(), method.iteration()};
  for (const io::DistributedArray& array : arrays)
    manifest_->arrays[array.name] = {array.shape, array.precision, array.is_exported};
  own_part_is_done_ = is_committed_ = false;
  writer.write([this, arrays, &writer] { write_own_shard(arrays, writer); });
}

void Checkpointer::write_own_shard(const std::vector<io::DistributedArray>& arrays, io::AsyncWriter& writer) {
  save_written_steps(writer.written(), manifest_->state);
  for (const auto& [name, values] : manifest_->state) refuse_non_finite(name, values);
  writer.stage_file(io::Checkpoint(run_folder_, manifest_->id()).folder() / io::Checkpoint::shard_name(ranks_.rank()),
                    [&](const Path& path) { own_shard_ = io::write_checked_shard(path, ranks_.rank(), arrays); });
  writer.after_drain([this] { own_part_is_done_ = true; });
}

void Checkpointer::end_phase(io::AsyncWriter& writer) {
  if (!manifest_->shards.empty()) {
    kept_.push_back(manifest_->id());
    manifest_.reset();
    last_seconds_ = since_begun_.seconds();
    return;
  }
  gather_shards();
  if (!ranks_.is_root()) return;
  own_part_is_done_ = false;
  writer.after_drain([this] { commit(); });
}

/// Lists every rank's shard in the manifest.
void Checkpointer::gather_shards() {
  std::vector<io::Box> own_boxes;
  for (const auto& [name, layout] : manifest_->arrays) own_boxes.push_back(own_shard_.box_of(name));
  const std::vector<io::Box> boxes = ranks_.all_gather_v<io::Box>(own_boxes);
  const std::vector<Index> bytes = ranks_.all_gather(own_shard_.bytes);
  const std::vector<std::string> checksums = ranks_.all_gather_text(own_shard_.checksum);
  auto next_box = boxes.begin();
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    io::Shard shard{io::Checkpoint::shard_name(rank), {}, bytes[rank], checksums[rank]};
    for (const auto& [name, layout] : manifest_->arrays) {
      if (const io::Box& box = *next_box++; !box.empty()) shard.boxes[name] = box;
    }
    manifest_->shards.push_back(std::move(shard));
  }
}

void Checkpointer::commit() {
  io::Checkpoint(run_folder_, manifest_->id()).commit(*manifest_);
  is_committed_ = true;
  const Index older_kept = std::min(case_.checkpoints.keep - 1, std::ssize(kept_));
  const io::CheckpointId oldest_kept = older_kept > 0 ? *(kept_.end() - older_kept) : manifest_->id();
  for (const io::Checkpoint& checkpoint : io::Checkpoint::all_in(run_folder_)) {
    if (checkpoint.id() < oldest_kept) checkpoint.remove();
  }
  own_part_is_done_ = true;
}

void Checkpointer::give_up() {
  if (!ranks_.is_root()) return;
  std::error_code read_only;
  if (manifest_ && is_committed_) {
    kept_.push_back(manifest_->id());
  } else if (manifest_) {
    std::filesystem::remove_all(io::Checkpoint(run_folder_, manifest_->id()).folder(), read_only);
  }
  std::erase_if(kept_, [&](io::CheckpointId id) {
    return !std::filesystem::exists(io::Checkpoint(run_folder_, id).folder(), read_only);
  });
}

}  // namespace a2::run
