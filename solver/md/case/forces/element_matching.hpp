// Matches a system's atom types to the elements of a potential's file, by `pair.elements` or by what the system says.
#pragma once

#include "solver/md/case/forces/potential.hpp"

namespace a2::md {

/// Reads `pair.elements`, and fills in the potential's `elements` and `masses`. `offered` are the file's elements, and
/// `masses` theirs, with 0 for one that is unknown. Returns the place among them of each declared type's, or nothing
/// after a complaint.
std::vector<std::size_t> match_elements(io::CaseFile& file, const System& system,
                                        const std::vector<std::string>& offered, const std::vector<double>& masses,
                                        Potential& potential);

/// Describes a used type whose mass, out of `masses` by the declared types, is not that of its element. It is empty if
/// there is none.
std::string describe_mass_conflict(const System& system, const Potential& potential, const std::vector<double>& masses);

/// Describes a used type that the data file labels as another element than the potential's. It is empty if there is
/// none.
std::string describe_label_conflict(const System& system, const Potential& potential);

}  // namespace a2::md
