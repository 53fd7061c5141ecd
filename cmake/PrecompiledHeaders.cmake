# Where each source of io and solver is compiled alone, the standard headers would take a third of its time.
set(common_headers <fmt/format.h> <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                   <optional> <span> <string> <thread> <variant> <vector>)
target_precompile_headers(a2_io PRIVATE ${common_headers})
target_precompile_headers(a2_comm PRIVATE ${common_headers})

get_property(solver_targets DIRECTORY solver PROPERTY BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM solver_targets a2_comm)
foreach(target IN LISTS solver_targets)
  target_precompile_headers(${target} REUSE_FROM a2_comm)
endforeach()
