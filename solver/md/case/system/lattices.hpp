// The crystals that a case can start from: cubic lattices in any orientation, and the hexagonal close packing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/atoms/system_model.hpp"
#include "io/case/case_file.hpp"

namespace a2::md {

/// The sites in a cubic cell of side 1, by the name of the Bravais lattice.
inline const std::map<std::string, std::vector<Xyz>> cubic_lattices{
    {"sc", {{0, 0, 0}}},
    {"bcc", {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    {"fcc", {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}}};

/// The smallest orthogonal cell of `system.lattice`, in its orientation and at its density or lattice constant. It is
/// empty after a complaint.
io::SystemModel read_lattice(io::CaseFile& file, const std::array<bool, 3>& periodic);

}  // namespace a2::md
