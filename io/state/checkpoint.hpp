// The checkpoint format: a folder of HDF5 shards, committed by a manifest. docs/checkpoints.md specifies it.
#pragma once

#include <compare>
#include <limits>
#include <map>
#include <optional>

#include "io/case/settings.hpp"
#include "io/hdf5/distributed_array.hpp"

namespace a2::io {

/// Short lists of numbers by name, the same on every rank.
using Tables = std::map<std::string, std::vector<double>>;

/// One rank's file, as a manifest lists it.
struct Shard {
  std::string file;
  std::map<std::string, Box> boxes;  ///< Its part of each array that it has a part of.
  Index bytes = 0;
  std::string checksum;

  /// Its part of an array, which may be empty.
  Box box_of(const std::string& name) const { return boxes.contains(name) ? boxes.at(name) : Box(); }
};

struct ArrayLayout {
  Shape shape;
  Precision precision;
  bool is_exported;
  bool has_unlisted_rows = false;  ///< Whether only the shards' own files tell their boxes, as format 1 allows.
};

/// Where in a run a checkpoint lies. Those from within a step, as of a minimisation, come before that of the whole
/// step.
struct CheckpointId {
  static constexpr Index whole_step = std::numeric_limits<Index>::max();

  CheckpointId(Index of_step = 0, std::optional<Index> of_iteration = std::nullopt)
      : step(of_step), iteration(of_iteration.value_or(whole_step)) {}
  auto operator<=>(const CheckpointId&) const = default;

  /// The place in words: "step 1200", or "step 1200, iteration 35".
  std::string describe() const;

  Index step;
  Index iteration;
};

/// manifest.json: all that a checkpoint holds besides its arrays, and where those are.
struct Manifest {
  static constexpr int format_version = 2;

  Index step = 0;
  double time = 0;
  Settings settings;
  std::map<std::string, ArrayLayout> arrays;
  std::vector<Shard> shards;
  Tables state;                                   ///< What the method needs besides its arrays.
  Tables coordinates;                             ///< What a reader needs in order to place the arrays.
  std::optional<Index> iteration = std::nullopt;  ///< The iteration reached, in an unfinished step.

  CheckpointId id() const { return {step, iteration}; }
};

/// A checkpoint that cannot be trusted. An older one may be.
struct DamagedCheckpoint : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One checkpoint's folder.
class Checkpoint {
 public:
  Checkpoint(const Path& run_folder, CheckpointId id);

  /// A run's checkpoints, committed or not, newest first.
  static std::vector<Checkpoint> all_in(const Path& run_folder);

  /// A run's checkpoints that have a manifest, newest first. Throws `InputError` if there is none.
  static std::vector<Checkpoint> committed_in(const Path& run_folder);

  /// The newest checkpoint that verifies. Tells `on_damage` of each newer one, and throws `InputError` if none does.
  static Checkpoint newest_sound(const Path& run_folder, const std::function<void(const std::string&)>& on_damage);

  CheckpointId id() const { return id_; }
  Index step() const { return id_.step; }
  const Path& folder() const { return folder_; }
  static std::string shard_name(int rank);

  /// Writes the manifest, which makes the checkpoint count. Every shard must be durable first.
  void commit(const Manifest& manifest) const;

  /// Marks a run as having no checkpoint yet, until its first commit. A crash before then loses nothing, and the mark
  /// tells that from a run whose checkpoints were all damaged or lost.
  static void note_none_yet(const Path& run_folder);
  static bool any_was_committed(const Path& run_folder);

  /// Removes the checkpoint, manifest first, so that a crash cannot leave a committed one with shards missing.
  void remove() const;

  // Reading and verifying throw `DamagedCheckpoint`, or `InputError` if a file is unreadable or of a later format.
  Manifest read_manifest() const;
  void verify(const Shard& shard) const;
  Manifest verify_all() const;

 private:
  Path manifest_path() const { return folder_ / "manifest.json"; }

  CheckpointId id_;
  Path folder_;
};

/// Writes a rank's shard at any path, and returns its entry in the manifest.
Shard write_checked_shard(const Path& path, int rank, const std::vector<DistributedArray>& arrays);

/// The name of a step's file or folder, such as "step_000001200".
std::string step_name(Index step);

/// The step that `step_name` would give this name, if there is one.
std::optional<Index> step_in_name(const std::string& name);

}  // namespace a2::io
