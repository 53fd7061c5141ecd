// Atoms as files hold them.
#pragma once

#include <array>

#include "base/range.hpp"
#include "base/xyz.hpp"

namespace a2 {

/// Orthogonal.
struct BoxRecord {
  Xyz low{};
  Xyz high{};
};

struct AtomRecord {
  Index id = 0;
  int type = 1;                ///< From 1.
  std::array<int, 3> image{};  ///< The unwrapped position is `position` plus this many box lengths.
  Xyz position{};
  Xyz velocity{};
};

}  // namespace a2
