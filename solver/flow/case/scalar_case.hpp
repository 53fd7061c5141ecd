// Reads a case's transported scalars, with their Dirichlet and Neumann conditions.
#pragma once

#include "io/case/case_file.hpp"
#include "kernels/flow/model.hpp"

namespace a2::flow {

/// Reads `{ value = ... }` or `{ flux = ... }`, for a surface that fluid may cross or not.
ScalarCondition read_value_or_flux(io::CaseFile& file, const std::string& key, double diffusivity, bool is_open);

/// Reads the [scalar.NAME] sections, in alphabetical order. The model must have its faces and its subgrid model
/// already.
std::vector<ScalarModel> read_scalars(io::CaseFile& file, const FlowModel& model);

}  // namespace a2::flow
