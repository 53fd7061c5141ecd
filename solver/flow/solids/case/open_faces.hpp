// What solids leave of the inflows, outflows and far fields.
#pragma once

#include "io/case/case_file.hpp"
#include "kernels/flow/model.hpp"

namespace a2::flow {

/// Sets the model's `openings` of one open face, or complains if the solids cannot cover it as they do.
void cover_open_face(io::CaseFile& file, FlowModel& model, int axis, int side);

}  // namespace a2::flow
