// Tells the changes by which a case adds stages to a stored run from those that would make it another run.
#pragma once

#include "io/case/settings.hpp"

namespace a2::md {

/// Whether a key that differs between a stored run and the case does so because the case has gained stages at its end.
/// A run without [[stage]] may become the first of several.
bool comes_with_gained_stage(const io::Settings& stored, const io::Settings& now, const std::string& key);

}  // namespace a2::md
