// radial.csv: a pipe's means over x, time and angle, in cylindrical components and wall units.
#pragma once

#include "io/files/table.hpp"
#include "io/state/checkpoint.hpp"
#include "kernels/flow/model.hpp"

namespace a2::flow {

/// The table's rows, from the axis outwards. `sections` holds the means over x of each quantity by name, as [z][y].
std::vector<io::Row> radial_table(const FlowModel& flow, const io::Tables& sections, double friction_velocity);

}  // namespace a2::flow
