#include "solver/run/checkpoints/key_changes.hpp"

#include <fmt/core.h>

#include <regex>
#include "base/errors.hpp"
#include "solver/run/folder/record_keeper.hpp"

namespace a2::run {
namespace {

/// The keys that act on the steps to come.
constexpr std::array keys_of_steps{"time",           "statistics",           "output", "flow.precision", "md.skin",
                                   "md.ghost_range", "thermostat.ramp_steps"};

/// The keys that bear on no result, or like the ranks only on its round-off. An input may have moved:
/// `Method::check_input` and `refuse_other_origin` look into that.
constexpr std::array keys_of_invocation{"checkpoint",          "time.wall_limit", "time.hang_limit", "system.data_file",
                                        "pair.file",           "initial.from",    "initial.file",    "domain.cut",
                                        "boundary.x_low.from", "solid[].file"};

constexpr std::array keys_of_origin{"initial.from", "initial.file"};

constexpr std::array keys_of_ending{"time.end", "time.steps", "statistics.until", "statistics.precision"};

/// The flags that can still act once a run has ended, if they are turned on.
constexpr std::array keys_of_last_files{"output.final_snapshot", "output.final_data"};

bool is_among(const io::KeyChange& change, std::span<const char* const> sections) {
  const std::string key = std::regex_replace(change.key, std::regex(R"(\[\d+\])"), "[]");
  return std::ranges::any_of(sections, [&](const char* section) { return io::is_within(key, section); });
}

/// A line for each of the changes that `is_listed`, or else for all.
std::string list_changes(const std::vector<io::KeyChange>& changes,
                         const std::function<bool(const io::KeyChange&)>& is_listed = nullptr) {
  std::string lines;
  for (const io::KeyChange& change : changes) lines += !is_listed || is_listed(change) ? "\n  " + describe(change) : "";
  return lines;
}

}  // namespace

std::vector<io::KeyChange> changes_since(const io::Manifest& checkpoint, const Case& run_case) {
  const io::Settings saved = run_case.settings.reconciled(checkpoint.settings);
  std::vector<io::KeyChange> changes;
  for (const std::string& key : saved.differences(run_case.settings))
    changes.push_back({checkpoint.step, checkpoint.time, key, saved.value_of(key), run_case.settings.value_of(key)});
  return changes;
}

std::vector<io::KeyChange> changes_after(const io::RunRecord& record, const io::Manifest& checkpoint) {
  std::vector<io::KeyChange> changes;
  std::ranges::copy_if(record.changes, std::back_inserter(changes), [&](const io::KeyChange& change) {
    // A minimisation saves its progress under one step, so such a checkpoint may hold a change of its own step.
    return change.step > checkpoint.step ||
           (change.step == checkpoint.step && checkpoint.settings.value_of(change.key) != change.after);
  });
  return changes;
}

const io::KeyChange* change_of(const std::vector<io::KeyChange>& changes, std::string_view key) {
  const auto found = std::ranges::find(changes, key, &io::KeyChange::key);
  return found == changes.end() ? nullptr : &*found;
}

std::vector<io::KeyChange> changed_parameters(const io::RunRecord& record, const Case& run_case) {
  std::vector<io::KeyChange> changes;
  for (const auto& [name, now] : run_case.parameters) {
    if (const auto was = record.parameters.find(name); was != record.parameters.end() && was->second != now)
      changes.push_back({0, 0, "parameters." + name, io::toml_text(was->second), io::toml_text(now)});
  }
  return changes;
}

void refuse_other_case(const std::vector<io::KeyChange>& changes, const io::Manifest& checkpoint, const Case& run_case,
                       const Path& run_folder) {
  const std::string refused = list_changes(changes, [&](const io::KeyChange& change) {
    if (run_case.problem->extends(checkpoint.settings, run_case.settings, change.key)) return false;
    const bool is_other_start = is_among(change, keys_of_origin) && (change.before.empty() || change.after.empty());
    return is_other_start || !(is_among(change, keys_of_steps) || is_among(change, keys_of_invocation));
  });
  if (refused.empty()) return;
  const io::RunRecord record = read_record(run_folder).value_or(io::RunRecord());
  throw InputError(
      fmt::format("{} holds a run of another case. Choose another --output, or set it aside with --fresh{}{}",
                  run_folder.string(), list_changes(changed_parameters(record, run_case)), refused));
}

void refuse_other_origin(const std::vector<io::KeyChange>& changes, const Case& run_case, const io::RunRecord& record,
                         const Path& run_folder) {
  const io::KeyChange* change = change_of(changes, "initial.from");
  if (change == nullptr) change = change_of(changes, "initial.file");
  if (change == nullptr || record.origin == run_case.origin) return;  // It has moved along with the case.
  const Path before = io::text_in_toml(change->before);
  std::error_code absent;
  if (std::filesystem::equivalent(before, io::text_in_toml(change->after), absent)) return;
  if (record.origin.empty() && !std::filesystem::exists(before)) return;  // Without a record, a move looks like this.
  throw InputError(fmt::format(
      "{} holds a run that has already started from another, which it does not read again. Put the key back, choose "
      "another --output, or set the run aside with --fresh\n  {}",
      run_folder.string(), describe(*change)));
}

void refuse_other_repeat(const std::vector<io::KeyChange>& changes, const std::vector<io::KeyChange>& former,
                         const Case& run_case, const io::Summary& ending, const Path& run_folder) {
  const auto on_steps = [](std::vector<io::KeyChange> all) {
    std::erase_if(all, [](const io::KeyChange& change) {
      return is_among(change, keys_of_invocation) || change.key == "time.end" || change.key == "time.steps";
    });
    return all;
  };
  const double mean_dt = ending.time / static_cast<double>(ending.steps);  // MD's last step may pass time.end.
  const bool ends_sooner =
      run_case.schedule.last_step < ending.steps || run_case.schedule.end_time <= ending.time - mean_dt;
  if (!ends_sooner && on_steps(changes) == on_steps(former)) return;
  throw InputError(fmt::format(
      "the run in {} has results up to step {}, but that step's checkpoint is lost, and this case would not make them "
      "again. First run the case as run, which is in that folder. To give those steps up, remove summary.json",
      run_folder.string(), ending.steps));
}

void refuse_idle_changes(const std::vector<io::KeyChange>& changes, const Case& run_case, const method::Method& method,
                         const io::RunRecord& record, const Path& run_folder) {
  const Schedule& schedule = run_case.schedule;
  if (!has_ended(schedule, method)) return;
  const bool has_finished = io::summary_says_finished(run_folder / "summary.json", method.step());
  const bool is_past_end = method.step() > schedule.last_step ||
                           (method.time() > schedule.end_time && change_of(changes, "time.end") != nullptr);
  const std::string refused = list_changes(changes, [&](const io::KeyChange& change) {
    if (is_among(change, keys_of_ending))
      return is_past_end || (has_finished && std::ranges::count(record.changes, change) == 0);
    return !is_among(change, keys_of_invocation) && !(is_among(change, keys_of_last_files) && change.after == "true");
  });
  if (refused.empty()) return;
  throw InputError(fmt::format(
      "the run in {} is at step {} and time {:g}, and has no step left in which these changes could act. Extend it{}, "
      "choose another --output, or set it aside with --fresh{}{}",
      run_folder.string(), method.step(), method.time(),
      has_finished ? "" : fmt::format(", end it there with time.steps = {}", method.step()),
      list_changes(changed_parameters(record, run_case)), refused));
}

std::string describe(const io::KeyChange& change) {
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  return fmt::format("{} was {}, and is now {}", change.key, shown(change.before), shown(change.after));
}

}  // namespace a2::run
