// What `plan` predicts of an MD case's frames and final.data, and of the buffers that stage all its output.
#pragma once

#include "kernels/device/allocator.hpp"
#include "solver/md/case/md_case.hpp"
#include "solver/method/layout.hpp"
#include "solver/method/output_work.hpp"

namespace a2::md {

/// Adds to a tally the staging buffers of a rank with so many atoms.
void count_output_memory(MemoryTally& tally, const MdCase& md, Index atoms);

method::OutputWork md_output_work(const MdCase& md, const method::Layout& layout);

}  // namespace a2::md
