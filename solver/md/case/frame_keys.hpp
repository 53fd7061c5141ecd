// The keys of [output] that say what a trajectory's frames hold, and in which formats.
#pragma once

#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// Reads `output.trajectory_format` and `output.per_atom` into the flags of `md`.
void read_frame_keys(io::CaseFile& file, MdCase& md);

}  // namespace a2::md
