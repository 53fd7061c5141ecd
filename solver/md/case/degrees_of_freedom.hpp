// The degrees of freedom that a stage leaves the atoms, and the checks that no two of its rules claim the same ones.
#pragma once

#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// Whether a stage conserves the momentum along the periodic axes.
bool conserves_momentum(const MdCase& md, const Stage& stage);

/// The degrees of freedom of a group along some axes: one for each atom and axis on which that is not driven, less its
/// share of the constraints and of any conserved momentum.
double degrees_of_freedom(const MdCase& md, const Stage& stage, GroupBits group, const Axes& axes);

/// Those of all atoms, and at least 3, so that they can be divided by.
double degrees_of_freedom(const MdCase& md, const Stage& stage);

/// Complains of an atom that two groups drive or two thermostats heat, and of a rule that cannot act.
void check_group_actions(io::CaseFile& file, const MdCase& md);

}  // namespace a2::md
