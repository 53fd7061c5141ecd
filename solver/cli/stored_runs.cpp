#include "solver/cli/stored_runs.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/checkpoint.hpp"

namespace a2 {
namespace {

void check_destination(const Path& run_folder, const Path& destination) {
  const auto whole = [](const Path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  for (const char* own : {"checkpoints", "snapshots"}) {
    if (whole(destination).string().starts_with((whole(run_folder / own) / "").string())) {
      throw InputError(fmt::format("{} is among the run's {}; export to somewhere else", destination.string(), own));
    }
  }
  try {
    append_to_file(destination, "");
    if (const std::string start = read_file(destination, 4); !start.empty() && start != "\x89HDF") {
      throw InputError(
          fmt::format("{} exists and is not an HDF5 file; export to somewhere else", destination.string()));
    }
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

ExitStatus inspect_run(const Path& run_folder) {
  ExitStatus status = ExitStatus::finished;
  for (const Checkpoint& checkpoint : Checkpoint::committed_in(run_folder)) {
    try {
      const Manifest manifest = checkpoint.verify_all();
      double bytes = 0;
      for (const Shard& shard : manifest.shards) bytes += static_cast<double>(shard.bytes);
      fmt::print("step {}: verified; time {:g}, {} in {}\n", manifest.step, manifest.time, format_bytes(bytes),
                 count_of(std::ssize(manifest.shards), "shard"));
    } catch (const DamagedCheckpoint& damage) {
      fmt::print("step {}: DAMAGED: {}\n", checkpoint.step(), damage.what());
      status = ExitStatus::failed;
    }
  }
  return status;
}

ExitStatus export_run(const Path& run_folder, const Path& destination) {
  const auto warn = [](const std::string& damage) { fmt::print(stderr, "a2solve: warning: {}\n", damage); };
  const Checkpoint checkpoint = Checkpoint::newest_sound(run_folder, warn);
  const Manifest manifest = checkpoint.read_manifest();
  check_destination(run_folder, destination);
  export_checkpoint(checkpoint, manifest, destination);
  fmt::print("wrote step {}, time {:g}, to {}\n", manifest.step, manifest.time, destination.string());
  return ExitStatus::finished;
}

}  // namespace a2
