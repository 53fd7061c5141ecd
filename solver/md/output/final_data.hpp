// What final.data says of the model, so that a2solve and LAMMPS both read it back as the system that ran.
#pragma once

#include "io/lammps/lammps_data_writer.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {

/// Lists the model for final.data: the molecules of all copies, the coefficients in use, and in comments what a data
/// file has no section for. The result refers to `md`.
io::ModelListing list_model(const MdCase& md, const io::BoxRecord& box);

}  // namespace a2::md
