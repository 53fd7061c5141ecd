// A solid that an expression gives, which is true inside it.
#pragma once

#include "io/case/expression.hpp"
#include "kernels/flow/grid/grid.hpp"
#include "kernels/flow/solids/solid.hpp"

namespace a2::flow {

/// Sets a solid's shape and periodic images. Its queries throw `InputError`, naming `key`, if the expression is no
/// condition.
///
/// It wraps around a periodic axis if it reaches one of those faces and ends within a period beyond, as a sphere does.
/// If it goes on, as a pipe's wall does, the faces cut it off.
void shape_from_expression(const io::FieldExpression& inside, const std::string& key, const Grid& grid,
                           SolidModel& solid);

}  // namespace a2::flow
