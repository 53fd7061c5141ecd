// What a stage does to its groups, in the form that the kernels take.
#pragma once

#include "solver/md/case/stages.hpp"

namespace a2::md {

/// The rules of a stage that begins with this step. There are none if it treats all atoms and axes alike.
std::vector<GroupRule> group_rules(const Stage& stage, Index first_step);

}  // namespace a2::md
