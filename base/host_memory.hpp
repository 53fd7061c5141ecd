#pragma once

#include <cstddef>

namespace a2 {

/// What this process could still take: the least that the machine, its control group and its own limits allow.
std::size_t free_host_bytes();

}  // namespace a2
