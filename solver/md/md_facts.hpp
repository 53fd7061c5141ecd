// What the log says of an MD case: before it runs, and if it blows up.
#pragma once

#include "solver/md/md_solver.hpp"
#include "solver/method/method.hpp"

namespace a2 {

std::vector<Fact> md_facts(const MdCase& md, const Int3& bricks);

/// Names the atoms that are flying fastest. Collective.
std::string describe_blow_up(const MdSolver& solver, const MdCase& md, Index step);

/// What one of `ranks` equal bricks takes, roughly.
double md_bytes(const MdCase& md, int ranks);

}  // namespace a2
