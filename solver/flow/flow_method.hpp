#pragma once

#include "solver/flow/flow_case.hpp"
#include "solver/method/method.hpp"

namespace a2 {

std::unique_ptr<Problem> make_flow_problem(FlowCase flow);

}  // namespace a2
