// The thermodynamic state of a step: energies, temperature and the pressure tensor, by the virial theorem; and the
// state of the box, the groups and the surfaces.
#pragma once

#include "io/files/table.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {

class MdSolver;

// These are in the case's units, from controls that hold the sums of all ranks.
double potential_energy(const MdCase& md, const MdControls& controls);
double temperature(const MdCase& md, const Stage& stage, const MdControls& controls);
/// The stress, which is minus the pressure tensor, and so positive in tension.
Tensor<double> stress_tensor(const MdCase& md, const MdControls& controls);

/// The first columns of the history.
io::Row thermodynamics(const MdCase& md, const Stage& stage, const MdControls& controls);

/// Adds the columns of the box, the groups and the surfaces, for a solver that has its sums. It is collective if it
/// `asks_ranks`, and otherwise gives the groups zeros.
void add_loading(io::Row& row, const MdCase& md, MdSolver& solver, bool asks_ranks = true);

/// Adds a column for each component, such as `stress_xx` for the prefix "stress_".
void add_components(io::Row& row, const std::string& prefix, const Tensor<double>& values);
/// Adds the columns of a box's edges and strain.
void add_cell(io::Row& row, const UpperTriangular& edges, const UpperTriangular& strain);

/// The names of the thermodynamic quantities that a measuring stage averages.
std::vector<std::string> averaged_names(const MdCase& md);

/// One sample of the quantities in `averaged_names`, from a row of the history.
io::Row averaged_quantities(const MdCase& md, const io::Row& history);

}  // namespace a2::md
