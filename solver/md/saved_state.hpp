// The solver's small state, as a checkpoint's tables hold it.
#pragma once

#include "io/checkpoint.hpp"
#include "solver/md/md_solver.hpp"

namespace a2 {

inline std::vector<double> as_list(const Xyz& values) { return {values.begin(), values.end()}; }

void save_extended(Tables& state, const std::string& prefix, const Extended& extended);
Extended saved_extended(const Tables& state, const std::string& prefix, const std::array<bool, 3>& periodic);

void save_trail(Tables& state, const Trail& trail);
Trail saved_trail(const Tables& state, const std::array<bool, 3>& periodic);

}  // namespace a2
