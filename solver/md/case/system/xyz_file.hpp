// Loads a frame of an extended XYZ file as a case's system.
#pragma once

#include "solver/md/case/system/system.hpp"

namespace a2::md {

/// Fills the cell and the default boundaries of `system` from its data file, in the case's units. Throws `InputError`
/// if the file cannot be read.
void load_xyz_file(io::CaseFile& file, System& system);

}  // namespace a2::md
