# How every target is compiled.
find_program(CCACHE ccache)
if(CCACHE)
  # The sloppiness is what ccache needs for precompiled headers.
  set(launcher ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=pch_defines,time_macros
               ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${launcher})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${launcher})
endif()

add_library(a2_options INTERFACE)
target_include_directories(a2_options INTERFACE ${PROJECT_SOURCE_DIR})
configure_file(base/build.hpp.in generated/base/build.hpp)
target_include_directories(a2_options INTERFACE ${PROJECT_BINARY_DIR}/generated)

if(A2SOLVE_CHECKED)
  target_compile_definitions(a2_options INTERFACE A2SOLVE_CHECKED $<$<COMPILE_LANGUAGE:CXX>:_GLIBCXX_ASSERTIONS>)
endif()

# Not CMAKE_CXX_STANDARD: CUDA would inherit it, and CMake before 3.25.2 does not know the CUDA20 dialect.
target_compile_options(a2_options INTERFACE -std=c++20)

set(cxx_options -Wall -Wextra -Wshadow -march=${A2SOLVE_CPU} -fopenmp-simd -ffp-contract=fast -fno-math-errno
                -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND cxx_options -mprefer-vector-width=512)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.4")
  # Both fire, wrongly, on assigning {one_value} to a vector.
  list(APPEND cxx_options -Wno-array-bounds -Wno-stringop-overread)
endif()
set(cuda_options --expt-relaxed-constexpr -lineinfo -Xcompiler=-Wall,-Wextra -Xptxas=-warn-spills)
if(A2SOLVE_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
target_compile_options(a2_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>"
                                            "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
