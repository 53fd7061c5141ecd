// Quantities as people read them.
#pragma once

#include <string>
#include <string_view>

#include "base/range.hpp"

namespace a2 {

/// "1.50 GiB"
std::string format_bytes(double bytes);

/// "12.3 ms", "4min 05s", "2h 30min"
std::string format_duration(double seconds);

/// "1 rank", "4 ranks"
std::string count_of(Index count, std::string_view noun);

}  // namespace a2
