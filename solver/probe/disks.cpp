#include "solver/probe/disks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <latch>

#include "base/errors.hpp"
#include "base/ticker.hpp"
#include "io/state/checkpoint_reader.hpp"
#include "solver/probe/pattern.hpp"
#include "solver/run/checkpoints/local_folder.hpp"

namespace a2::probe {
namespace {

constexpr Index row_numbers = 1024;

/// The seconds until a condition no longer holds on any rank.
double seconds_while(const comm::Communicator& ranks, const std::function<bool()>& condition) {
  const Stopwatch stopwatch;
  while (ranks.sum({condition() ? 1 : 0}).front() > 0) sleep_for(1e-3);
  return stopwatch.seconds();
}

/// Reads back the next rank's shard, whose pages are not in this node's cache if it came from another node.
std::string fault_in(const io::Checkpoint& checkpoint, const io::Shard& shard, io::DistributedArray array) {
  Index wrong = 0;
  array.box = shard.box_of(array.name);
  array.put = [&](Range rows, std::span<const double> values) {
    wrong += Pattern{0}.count_wrong(values, rows.begin * row_numbers);
  };
  try {
    io::Manifest manifest;
    manifest.shards = {shard};
    manifest.arrays[array.name] = {array.shape, array.precision, true};
    checkpoint.verify(shard);
    io::CheckpointReader(checkpoint, manifest).load(array);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return wrong == 0 ? "" : fmt::format("{} numbers in {} read back wrong", wrong, shard.file);
}

}  // namespace

DiskSpeeds probe_disks(const comm::Communicator& ranks, const Path& folder, const run::CheckpointPolicy& policy,
                       Index bytes) {
  const Path scratch = folder / ranks.first_text(fmt::format("a2solve-probe-{}-{}", comm::host_name(), getpid()));
  const io::Checkpoint checkpoint(scratch, 0);
  const Index rows = bytes / row_numbers / Index{sizeof(double)};
  const auto box_of = [&](int rank) { return io::Box{{rank * rows, (rank + 1) * rows}, {0, row_numbers}}; };
  std::vector<double> state(rows * row_numbers);
  Pattern{0}.fill(state, box_of(ranks.rank()).rows().begin * row_numbers);
  const auto get = [&](Range piece, std::span<double> values) {
    std::copy_n(&state[piece.begin % rows * row_numbers], values.size(), values.data());
  };
  const io::DistributedArray array{"pattern", {rows * ranks.size(), row_numbers}, box_of(ranks.rank()), get, nullptr};

  std::filesystem::create_directories(scratch);
  const run::LocalFolder local(policy, scratch);
  io::Shard own;
  std::latch all_written(1);  // Holds the drain back, so that each disk is timed alone.
  io::AsyncWriter writer(scratch, local.for_rank(ranks.rank()));
  ranks.barrier();
  writer.after_drain([&] { all_written.wait(); });
  writer.write([&] {
    writer.stage_file(checkpoint.folder() / io::Checkpoint::shard_name(ranks.rank()), [&](const Path& path) {
      own = io::write_checked_shard(path, ranks.rank(), {array});
      io::make_durable(path);
    });
  });
  const double writing = seconds_while(ranks, [&] { return writer.is_writing(); });
  all_written.count_down();
  const double draining = seconds_while(ranks, [&] { return writer.is_busy(); });

  const int next = (ranks.rank() + 1) % ranks.size();
  const io::Shard next_shard{io::Checkpoint::shard_name(next),
                             {{array.name, box_of(next)}},
                             ranks.all_gather(own.bytes)[next],
                             ranks.all_gather_text(own.checksum)[next]};
  std::string fault = ranks.first_text(writer.failure());
  if (fault.empty()) fault = ranks.first_text(fault_in(checkpoint, next_shard, array));
  std::error_code another_rank_was_first;
  std::filesystem::remove_all(scratch, another_rank_was_first);
  ranks.barrier();
  if (ranks.is_root()) std::filesystem::remove_all(scratch, another_rank_was_first);
  if (!fault.empty()) {
    throw SimulationError(
        fmt::format("checkpoints cannot be kept in {}, or not every node sees it: {}", folder.string(), fault));
  }

  const double total = static_cast<double>(own.bytes) * ranks.size();
  if (ranks.sum({local.for_rank(0) && writer.local_failure().empty() ? 0 : 1}).front() == 0)
    return {total / writing, "", total / draining};
  return {std::nullopt, ranks.first_text(local.obstacle() + writer.local_failure()), total / (writing + draining)};
}

}  // namespace a2::probe
