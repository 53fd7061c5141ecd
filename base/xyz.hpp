#pragma once

#include <array>

namespace a2 {

using Xyz = std::array<double, 3>;

}  // namespace a2
