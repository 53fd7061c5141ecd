#include "solver/run/checkpoints/rewind.hpp"

#include <fmt/core.h>

#include <set>

#include "io/atoms/trajectory.hpp"
#include "io/files/setting_aside.hpp"
#include "io/files/table.hpp"
#include "io/state/snapshots.hpp"

namespace a2::run {
namespace {

constexpr std::string_view written_prefix = "written.";

class Rewinder {
 public:
  Rewinder(const Path& folder, const io::Tables& state, Log& log)
      : folder_(folder), previous_(io::next_previous_folder(folder)), log_(log) {
    for (const auto& [key, stored] : state) {
      if (key.starts_with(written_prefix)) recorded_.emplace(key.substr(written_prefix.size()), stored);
    }
  }

  /// Cuts a file back to `last_step`. Missing steps after `last_checked` are no gap: the run is about to write them.
  void rewind_file(const std::string& name, Index last_step, Index last_checked,
                   const std::function<io::KeptPart(const Path&, Index)>& find) {
    const Path path = folder_ / name;
    io::KeptPart kept;
    if (std::filesystem::is_regular_file(path)) {
      kept = find(path, last_step);
      if (!kept.rest_is_redundant) set_rest_aside(name, kept.bytes);
      if (kept.bytes == 0) std::filesystem::remove(path);
      if (kept.bytes > 0) std::filesystem::resize_file(path, kept.bytes);
    }
    compare(name, last_step, last_checked, kept.steps);
  }

  void rewind_snapshots_and_slices(Index last_step) {
    compare("snapshots", last_step, last_step, io::rewind_snapshots(folder_ / "snapshots", last_step));
    std::set<std::string> names;
    for (const auto& [name, steps] : recorded_) {
      if (name.starts_with("slices/")) names.insert(name);
    }
    if (std::filesystem::is_directory(folder_ / "slices")) {
      for (const Path& slice : std::filesystem::directory_iterator(folder_ / "slices"))
        names.insert("slices" / slice.filename());
    }
    for (const std::string& name : names)
      compare(name, last_step, last_step - 1, io::rewind_snapshots(folder_ / name, last_step));
  }

  const io::StepsByFile& written() const { return written_; }

 private:
  void set_rest_aside(const std::string& name, std::size_t kept_bytes) {
    const Path aside = previous_ / (kept_bytes == 0 ? name : name + ".end");
    if (kept_bytes == 0) {
      io::move_path(folder_ / name, aside);
    } else {
      std::filesystem::create_directories(previous_);
      io::copy_file_in_order(folder_ / name, aside, kept_bytes);
      io::make_durable(aside);
    }
    log_.warn(fmt::format("{}{} is not as this run wrote it, and is now in {}.", kept_bytes == 0 ? "" : "the end of ",
                          name, io::seen_from(folder_, aside)));
  }

  /// Warns of steps that were written and are now missing. If the checkpoint lists none, those found count as all.
  void compare(const std::string& name, Index last_step, Index last_checked, const io::StepSet& found) {
    const io::StepSet expected = recorded_.contains(name) ? recorded_.at(name).up_to(last_step) : found;
    if (!expected.empty()) written_[name] = expected;
    if (const io::StepSet missing = expected.up_to(last_checked).without(found); !missing.empty()) {
      log_.warn(fmt::format("{} lacks {} of the {} steps that were written to it: {}.", name, missing.size(),
                            expected.size(), missing.describe()));
    }
  }

  Path folder_;
  Path previous_;
  Log& log_;
  io::StepsByFile recorded_;
  io::StepsByFile written_;
};

}  // namespace

io::StepsByFile rewind_output(const Path& folder, const io::Manifest& checkpoint, Index atoms, Log& log) {
  const Index step = checkpoint.step;
  Rewinder rewinder(folder, checkpoint.state, log);
  // The row that ended the history is written again only if it is due, as it would be in a run that never stopped.
  rewinder.rewind_file(history_name, step - 1, step - 1, io::History::scan);
  rewinder.rewind_file("probes.csv", step, step - 1, io::History::scan);
  rewinder.rewind_file("profile_history.csv", step, step - 1, io::History::scan);
  // The time loop writes step 0 even if it resumes there, and an unfinished step once it is finished.
  const Index last_frame = step == 0 || checkpoint.iteration ? step - 1 : step;
  rewinder.rewind_file("trajectory.h5md", last_frame, last_frame,
                       [&](const Path& path, Index last) { return io::rewind_h5md(path, atoms, last); });
  std::filesystem::remove(io::JournalledFile::journal_of(folder / "trajectory.h5md"));  // If it outlived its file.
  rewinder.rewind_file("trajectory.lammpsdump", last_frame, last_frame,
                       [&](const Path& path, Index last) { return io::scan_lammps_dump(path, atoms, last); });
  rewinder.rewind_file("trajectory.extxyz", last_frame, last_frame,
                       [&](const Path& path, Index last) { return io::scan_xyz_trajectory(path, atoms, last); });
  rewinder.rewind_snapshots_and_slices(step);
  if (step > 0 && !rewinder.written().contains(history_name))
    log.warn(fmt::format("{} lacks the steps before {}.", history_name, step));
  return rewinder.written();
}

void save_written_steps(const io::StepsByFile& written, io::Tables& state) {
  for (const auto& [name, steps] : written) state[std::string(written_prefix) + name] = steps.stored();
}

}  // namespace a2::run
