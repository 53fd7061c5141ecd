#include "io/state/checkpoint_reader.hpp"

#include <fmt/core.h>

namespace a2::io {

CheckpointReader::CheckpointReader(const Checkpoint& checkpoint, const Manifest& manifest)
    : folder_(checkpoint.folder()), arrays_(manifest.arrays), shards_(manifest.shards) {
  for (const auto& [name, layout] : arrays_) {
    if (layout.has_unlisted_rows) find_rows_in_files(name);
  }
}

void CheckpointReader::find_rows_in_files(const std::string& name) {
  for (Shard& shard : shards_) {
    const Hdf5File& file = open(shard);
    const auto first = static_cast<Index>(file.attribute(name, "first_row"));
    shard.boxes[name] = Box::of_rows(arrays_.at(name).shape, {first, first + file.shape_of(name).front()});
  }
}

const Hdf5File& CheckpointReader::open(const Shard& shard) {
  constexpr std::size_t most_open_files = 64;  // A checkpoint may have more shards than a process has descriptors.
  if (open_files_.size() == most_open_files && !open_files_.contains(shard.file)) open_files_.clear();
  return open_files_.try_emplace(shard.file, folder_ / shard.file, Hdf5File::Mode::read).first->second;
}

void CheckpointReader::read(const std::string& name, const Box& box, std::span<double> values) {
  Index found = 0;
  std::vector<double> part_values;
  for (const Shard& shard : shards_) {
    const Box held = shard.box_of(name);
    const Box part = overlap(held, box);
    if (part.empty()) continue;
    part_values.resize(part.size());
    open(shard).read_box(name, part.relative_to(held), part_values);
    copy_overlap(part, part_values, box, values);
    found += part.size();
  }
  if (found != box.size())
    throw DamagedCheckpoint(fmt::format("the shards in {} do not make up the whole of {}", folder_.string(), name));
}

void CheckpointReader::load(const DistributedArray& array) {
  if (!arrays_.contains(array.name)) return;
  const Shape& stored = arrays_.at(array.name).shape;
  // Format 1 stored the running sums of a flow's statistics with each row flattened, so those rows are read whole.
  const bool is_flattened = stored != array.shape;
  if (is_flattened && stored != Shape{array.shape.front(), row_size(array.shape)}) return;

  for_each_piece(array.box, [&](Range rows, std::span<double> values) {
    const Box piece = array.box.with(0, rows);
    if (is_flattened) {
      std::vector<double> whole_rows(rows.size() * row_size(stored));
      read(array.name, Box::of_rows(stored, rows), whole_rows);
      copy_overlap(Box::of_rows(array.shape, rows), whole_rows, piece, values);
    } else {
      read(array.name, piece, values);
    }
    array.put(rows, values);
  });
}

}  // namespace a2::io
