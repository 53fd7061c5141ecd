// Reads a flow's [[solid]] tables.
#pragma once

#include "io/case/case_file.hpp"
#include "io/state/checkpoint.hpp"
#include "kernels/flow/model.hpp"

namespace a2::flow {

/// Adds the solids to a model that has its grid, physics and scalars, with what follows from them: the parts of the
/// open faces that they block, their shares of the grid, and any pipe.
void read_solids(io::CaseFile& file, FlowModel& model);

/// Notes the checksums of the solids' files.
void save_solid_files(const FlowModel& model, io::Tables& state);
/// Throws `InputError` if a file is not the one that a checkpoint was made with.
void refuse_other_solid_files(const FlowModel& model, const io::Tables& state);

}  // namespace a2::flow
