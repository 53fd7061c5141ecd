// What cannot be made again is never replaced or removed, but moved into a numbered folder under `previous`.
#pragma once

#include "io/files.hpp"

namespace a2 {

/// The first `folder/previous/N` that does not exist yet.
Path next_previous_folder(const Path& folder);

/// Moves a file or a folder, and creates the folders above `to`.
void move_path(const Path& from, const Path& to);

}  // namespace a2
