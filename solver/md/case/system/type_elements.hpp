// The chemical element of each atom type, which trajectories and final.data name.
#pragma once

#include "solver/md/case/system/system.hpp"

namespace a2::md {

/// Reads `system.elements`, and finds the element of each declared type. It is the first that is known of: the
/// potential's, that key's, the system's own, the type's label and, but for reduced units, that with the type's mass.
/// A type of no known element has `io::no_element`. The result is empty if all types in use do.
std::vector<std::string> read_type_elements(io::CaseFile& file, const System& system,
                                            const std::vector<std::string>& of_potential, const Units& units,
                                            const std::vector<double>& declared_masses);

}  // namespace a2::md
