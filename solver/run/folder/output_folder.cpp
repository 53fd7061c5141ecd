#include "solver/run/folder/output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/files/setting_aside.hpp"
#include "io/state/geometry_file.hpp"
#include "io/state/run_record.hpp"
#include "solver/comm/mpi_session.hpp"

namespace a2::run {
namespace {

/// The output that grows as a run goes on.
constexpr std::array growing_names{
    // clang-format off
    "checkpoints", "history.csv", io::RunRecord::file_name,
    "snapshots", "slices", "probes.csv", "profile_history.csv", io::GeometryFile::file_name,
    "trajectory.h5md", "trajectory.h5md.journal", "trajectory.lammpsdump", "trajectory.extxyz"
    // clang-format on
};

/// The output that each invocation writes anew at its end.
constexpr std::array result_names{"summary.json",
                                  "profiles.csv",
                                  "sections.csv",
                                  "mean",
                                  "budget.csv",
                                  "spectra_x.csv",
                                  "spectra_y.csv",
                                  "rdf.csv",
                                  "msd.csv",
                                  "diffusion.csv",
                                  "stages",
                                  "final.data",
                                  "shell_spectrum.csv",
                                  "streamwise.csv",
                                  "radial.csv",
                                  "profile.csv",
                                  "stress_strain.csv",
                                  "minima.csv",
                                  "viscosity.csv",
                                  "conductivity.csv"};

constexpr const char* report_name = "report.html";
constexpr const char* usual_case_name = "case.toml";
constexpr const char* other_case_name = "case.as-run.toml";

std::vector<Path> existing_in(const Path& folder, std::span<const char* const> names) {
  std::vector<Path> paths;
  for (const char* name : names) {
    if (std::filesystem::exists(folder / name)) paths.push_back(folder / name);
  }
  return paths;
}

std::vector<Path> outputs_in(const Path& folder) {
  std::vector<Path> paths = existing_in(folder, growing_names);
  std::ranges::copy(existing_in(folder, result_names), std::back_inserter(paths));
  return paths;
}

bool is_same_file(const Path& one, const Path& other) {
  std::error_code absent;
  return std::filesystem::equivalent(one, other, absent);
}

/// The case that an earlier invocation wrote, if there was one.
std::optional<Path> earlier_case_in(const Path& folder) {
  if (std::filesystem::exists(folder / other_case_name)) return folder / other_case_name;
  if (std::filesystem::exists(folder / usual_case_name) && !outputs_in(folder).empty()) return folder / usual_case_name;
  return std::nullopt;
}

/// Moves files aside, along with the report that describes them.
void move_into(const Path& aside, std::vector<Path> paths, const Path& folder) {
  if (!paths.empty() && std::filesystem::exists(folder / report_name)) paths.push_back(folder / report_name);
  for (const Path& path : paths) io::move_path(path, aside / path.filename());
}

void copy_checkpoint_into(const Path& aside, const Path& folder, io::CheckpointId id) {
  io::link_path(io::Checkpoint(folder, id).folder(), io::Checkpoint(aside, id).folder());
  for (const Path& path : existing_in(folder, std::array{"history.csv", io::RunRecord::file_name}))
    io::copy_path(path, aside / path.filename());
  if (const auto earlier_case = earlier_case_in(folder)) io::copy_path(*earlier_case, aside / earlier_case->filename());
}

}  // namespace

std::optional<std::string> obstacle_to_writing(const Path& folder) {
  const Path trial = folder / fmt::format(".write-test-{}-{}", comm::host_name(), getpid());
  std::optional<std::string> obstacle;
  try {
    std::filesystem::create_directories(folder);
    io::write_file(trial, "a2solve");
  } catch (const std::system_error& error) {
    obstacle = error.code().message();
  }
  std::error_code never_made;
  std::filesystem::remove(trial, never_made);
  return obstacle;
}

bool is_output_in(const Path& folder, const Path& file) {
  return std::ranges::any_of(outputs_in(folder), [&](const Path& output) { return is_same_file(output, file); });
}

std::map<std::string, std::string> checksums_of_results(const Path& folder) {
  std::map<std::string, std::string> checksums;
  for (const Path& path : existing_in(folder, result_names)) {
    if (!std::filesystem::is_regular_file(path) || path.filename() == "summary.json") continue;
    checksums[path.filename()] =
        fmt::format("{}:{}", std::filesystem::file_size(path), io::checksum_of_text(io::read_file(path, 1 << 20)));
  }
  return checksums;
}

Path place_for_case_as_run(const Path& folder, const Path& case_file) {
  const Path usual = folder / usual_case_name;
  const std::optional<Path> earlier = earlier_case_in(folder);
  const bool is_taken = is_same_file(usual, case_file) || (earlier ? earlier != usual : std::filesystem::exists(usual));
  return is_taken ? folder / other_case_name : usual;
}

std::optional<Path> set_earlier_run_aside(const Path& folder, const Path& case_file) {
  const Path aside = io::next_previous_folder(folder);
  if (const auto earlier_case = earlier_case_in(folder)) {
    const auto copy_or_move = is_same_file(*earlier_case, case_file) ? io::copy_path : io::move_path;
    copy_or_move(*earlier_case, aside / earlier_case->filename());
  }
  move_into(aside, outputs_in(folder), folder);
  return std::filesystem::exists(aside) ? std::optional(aside) : std::nullopt;
}

Path set_results_aside(const Path& folder, io::CheckpointId id) {
  Path aside = io::next_previous_folder(folder);
  copy_checkpoint_into(aside, folder, id);
  move_into(aside, existing_in(folder, result_names), folder);
  return aside;
}

Path set_checkpoints_aside(const Path& folder, io::CheckpointId id) {
  Path aside = io::next_previous_folder(folder);
  copy_checkpoint_into(aside, folder, id);
  for (const io::Checkpoint& older : io::Checkpoint::all_in(folder)) {
    if (older.id() < id) io::move_path(older.folder(), io::Checkpoint(aside, older.id()).folder());
  }
  return aside;
}

}  // namespace a2::run
