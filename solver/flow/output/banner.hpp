// The banner and the warnings that the log gives for a flow case before it runs.
#pragma once

#include "solver/flow/case/flow_case.hpp"
#include "solver/method/method.hpp"

namespace a2::flow {

/// The decomposition in words, such as "4 slabs of 20 or 21 planes".
std::string describe(const Decomposition& decomposition);

std::vector<method::BannerLine> flow_banner(const FlowCase& flow, const Decomposition& decomposition);

/// Warnings of a time step beyond the viscous limit, the CFL limit or that of the forces' oscillation. `cfl_rate` is
/// that of the field that the run starts from.
std::vector<std::string> flow_warnings(const FlowCase& flow, double cfl_rate);

}  // namespace a2::flow
