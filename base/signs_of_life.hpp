#pragma once

#include <atomic>

namespace a2 {

/// Rises whenever this thread hears from the other ranks or gets on with a long file. A watchdog reads it.
inline thread_local std::atomic<unsigned> signs_of_life = 0;

}  // namespace a2
