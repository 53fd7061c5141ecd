#include "solver/run/output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/setting_aside.hpp"
#include "solver/comm/mpi_session.hpp"

namespace a2 {
namespace {

constexpr std::array output_names{
    // clang-format off
    "checkpoints", "history.csv", "summary.json",
    "snapshots", "slices", "mean", "probes.csv",
    "profiles.csv", "sections.csv", "budget.csv", "spectra_x.csv", "spectra_y.csv",
    "rdf.csv", "msd.csv", "final.data", "trajectory.h5md", "trajectory.h5md.journal", "trajectory.lammpsdump"
    // clang-format on
};

}  // namespace

bool is_output_in(const Path& folder, const Path& file) {
  std::error_code absent;
  return std::ranges::any_of(
      output_names, [&](const char* name) { return std::filesystem::equivalent(folder / name, file, absent); });
}

std::optional<std::string> obstacle_to_writing(const Path& folder) {
  const Path trial = folder / fmt::format(".write-test-{}-{}", host_name(), getpid());
  std::optional<std::string> obstacle;
  try {
    std::filesystem::create_directories(folder);
    write_file(trial, "a2solve");
  } catch (const std::system_error& error) {
    obstacle = error.code().message();
  }
  std::error_code never_made;
  std::filesystem::remove(trial, never_made);
  return obstacle;
}

Path place_for_case_as_run(const Path& folder, const Path& case_file) {
  std::error_code absent;
  return folder /
         (std::filesystem::equivalent(folder / "case.toml", case_file, absent) ? "case.as-run.toml" : "case.toml");
}

std::optional<Path> set_earlier_run_aside(const Path& folder, const Path& case_file) {
  const Path destination = next_previous_folder(folder);
  std::optional<Path> moved_to;
  std::vector<Path> names(output_names.begin(), output_names.end());
  names.push_back(place_for_case_as_run(folder, case_file).filename());
  for (const Path& name : names) {
    if (!std::filesystem::exists(folder / name)) continue;
    moved_to = destination;
    move_path(folder / name, destination / name);
  }
  return moved_to;
}

}  // namespace a2
