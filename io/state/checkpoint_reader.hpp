// Reads any box of a checkpoint's arrays, however the ranks that wrote it had divided them.
#pragma once

#include "io/state/checkpoint.hpp"

namespace a2::io {

/// Reads from the shards that overlap what is asked for, and from those only the overlap. They must have been verified.
class CheckpointReader {
 public:
  CheckpointReader(const Checkpoint& checkpoint, const Manifest& manifest);

  /// Reads a box of one of the manifest's arrays.
  void read(const std::string& name, const Box& box, std::span<double> values);

  /// Fills this rank's box of an array. One that the manifest lacks, or has in another shape, is left as it is.
  void load(const DistributedArray& array);

 private:
  const Hdf5File& open(const Shard& shard);
  void find_rows_in_files(const std::string& name);

  Path folder_;
  std::map<std::string, ArrayLayout> arrays_;
  std::vector<Shard> shards_;
  std::map<std::string, Hdf5File> open_files_;
};

}  // namespace a2::io
