// The banner that opens the log of an MD run, and the warnings about its case.
#pragma once

#include "solver/md/case/md_case.hpp"
#include "solver/md/domain/decomposition.hpp"
#include "solver/method/method.hpp"

namespace a2::md {

/// The banner of a case that is decomposed in this way.
std::vector<method::BannerLine> md_banner(const MdCase& md, const Decomposition& decomposition, bool on_gpu);

/// PME's parameters and estimated error, in one line.
std::string describe(const Ewald& ewald);

/// The warnings that follow from the case alone, such as that of a net charge.
std::vector<std::string> md_warnings(const MdCase& md);

}  // namespace a2::md
