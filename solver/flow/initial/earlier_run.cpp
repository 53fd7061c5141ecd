#include "solver/flow/initial/earlier_run.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "io/state/checkpoint_reader.hpp"
#include "solver/flow/initial/regridded_field.hpp"

namespace a2::flow {
namespace {

/// How many copies of the earlier field lie along an axis. Where that had one cell, each new cell is a copy of it.
int count_copies(const std::vector<double>& faces, const Axis& axis) {
  return faces.size() == 2 ? axis.cells() : copies_that_fit(faces.back(), axis);
}

/// Calls `read`, and turns its failure on any rank into an `InputError` on all.
void as_input(const comm::Communicator& ranks, const std::function<void()>& read) {
  ranks.check_together([&] {
    try {
      read();
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("initial.from: {}", error.what()));
    }
  });
}

/// What is wrong with a checkpoint; empty if it is sound. The ranks share the work of verifying its shards.
std::string find_damage(const comm::Communicator& ranks, const io::Checkpoint& checkpoint) {
  std::string damage;
  as_input(ranks, [&] {
    try {
      const std::vector<io::Shard> shards = checkpoint.read_manifest().shards;
      const Range share = even_share(std::ssize(shards), ranks.size(), ranks.rank());
      for (Index n = share.begin; n < share.end; ++n) checkpoint.verify(shards[n]);
    } catch (const io::DamagedCheckpoint& error) {
      damage = error.what();
    }
  });
  return ranks.first_text(damage);
}

/// A run's newest sound checkpoint. What is wrong with each newer one is added to `damaged`.
io::Checkpoint find_sound_checkpoint(const comm::Communicator& ranks, const Path& run_folder,
                                     std::vector<std::string>& damaged) {
  std::vector<io::CheckpointId> ids;  // The root lists them for all, since that run may still be going on.
  as_input(ranks, [&] {
    if (!ranks.is_root()) return;
    for (const io::Checkpoint& checkpoint : io::Checkpoint::committed_in(run_folder)) ids.push_back(checkpoint.id());
  });
  for (const io::CheckpointId id : ranks.all_gather_v<io::CheckpointId>(ids)) {
    const std::string damage = find_damage(ranks, {run_folder, id});
    if (damage.empty()) return {run_folder, id};
    damaged.push_back(fmt::format("the checkpoint of {} is damaged: {}", id.describe(), damage));
  }
  throw InputError(fmt::format("initial.from: no checkpoint in {} is sound", run_folder.string()));
}

}  // namespace

EarlierRun put_fields_of_run(const comm::Communicator& ranks, const FlowCase& flow, const DistributedFields& fields) {
  const Path& run_folder = flow.initial.earlier_run;
  std::vector<std::string> damaged;
  const io::Checkpoint checkpoint = find_sound_checkpoint(ranks, run_folder, damaged);
  io::Manifest manifest;
  std::vector<Extremes> ranges(flow.transported_fields(), {HUGE_VAL, -HUGE_VAL});
  as_input(ranks, [&] {
    manifest = checkpoint.read_manifest();
    if (!manifest.arrays.contains("u")) throw InputError(run_folder.string() + " is not a run of a flow");
    io::CheckpointReader reader(checkpoint, manifest);
    for (int field = 0; field < flow.transported_fields(); ++field) {
      const bool is_wanted = field < first_scalar || flow.scalars[field - first_scalar].is_inherited;
      if (!is_wanted || !manifest.arrays.contains(flow.name_of(field))) continue;
      const io::DistributedArray& array = fields.transported(field);
      RegriddedField regridded(reader, manifest, flow, field, array.box[2]);
      for (Index k = array.box.rows().begin; k < array.box.rows().end; ++k) {
        const std::vector<double> plane = regridded.plane(k);
        const auto [least, most] = std::ranges::minmax(plane);
        ranges[field].widen({least, most});
        array.put({k, k + 1}, plane);
      }
    }
  });
  for (Extremes& range : ranges) {
    for (const Extremes& of_rank : ranks.all_gather(range)) range.widen(of_rank);
  }
  const io::Shape& cells = manifest.arrays.at("u").shape;
  EarlierRun earlier{.description = fmt::format("from {} at time {:g}, on {} x {} x {} cells", run_folder.string(),
                                                manifest.time, cells[2], cells[1], cells[0]),
                     .is_repeated = false,
                     .has_scalar = {},
                     .ranges = std::move(ranges),
                     .precision = manifest.arrays.at("u").precision,
                     .generation = generation_in(manifest.state),
                     .damage = std::move(damaged)};
  for (int axis = 0; axis < 3; ++axis) {
    const int copies = count_copies(faces_in(manifest, axis), flow.grid.axis(axis));
    if (copies == 1) continue;
    earlier.description += fmt::format(", {} times along {}", copies, "xyz"[axis]);
    earlier.is_repeated = true;
  }
  for (const ScalarModel& scalar : flow.scalars) earlier.has_scalar.push_back(manifest.arrays.contains(scalar.name));
  return earlier;
}

std::optional<double> cfl_rate_of_run(const FlowCase& flow) {
  io::Manifest manifest;
  try {
    manifest = io::Checkpoint::committed_in(flow.initial.earlier_run).front().read_manifest();
  } catch (const std::runtime_error&) {
    return std::nullopt;  // A run may be planned before the one that it starts from.
  }
  if (!manifest.state.contains("crossing_rate")) return std::nullopt;
  const auto cells_per_length = [](const std::vector<double>& faces) {
    return faces.size() > 2 ? static_cast<double>(faces.size() - 1) / faces.back() : 0;
  };
  double before = 0;
  double now = 0;
  for (int axis = 0; axis < 3; ++axis) {
    before += cells_per_length(faces_in(manifest, axis));
    now += cells_per_length(flow.grid.axis(axis).faces());
  }
  return before > 0 ? manifest.state.at("crossing_rate").at(0) * now / before : 0;
}

}  // namespace a2::flow
