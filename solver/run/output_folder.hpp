#pragma once

#include <optional>

#include "io/files.hpp"

namespace a2 {

/// Creates the folder if need be, and writes and removes a file in it. Returns why not, if it cannot.
std::optional<std::string> obstacle_to_writing(const Path& folder);

/// Moves an earlier run's files into a new folder `previous/N`, and returns that if there were any. Files that a2solve
/// does not write stay where they are.
std::optional<Path> set_earlier_run_aside(const Path& folder, const Path& case_file);

/// Whether a run into `folder` writes this file.
bool is_output_in(const Path& folder, const Path& file);

/// case.toml, unless that is the user's own case file.
Path place_for_case_as_run(const Path& folder, const Path& case_file);

}  // namespace a2
