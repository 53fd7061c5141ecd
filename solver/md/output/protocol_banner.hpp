// The lines of the log's banner that give the groups, the surfaces and what each stage will do.
#pragma once

#include "solver/md/case/md_case.hpp"
#include "solver/method/method.hpp"

namespace a2::md {

std::vector<method::BannerLine> protocol_banner(const MdCase& md);

}  // namespace a2::md
