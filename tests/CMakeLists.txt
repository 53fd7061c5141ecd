find_package(GTest REQUIRED)
include(GoogleTest)

# The tests spend their time in the solver's libraries, and take far longer to compile at -O3.
add_compile_options(-O1)

add_library(a2_test_support STATIC support/gpus.cpp support/materials.cpp support/meshes.cpp support/mixture.cpp
                                   support/random_flow.cpp support/scratch_folder.cpp support/suites.cpp)
target_link_libraries(a2_test_support PUBLIC a2_plan a2_flow a2_md GTest::gtest GTest::gmock
                                             nlohmann_json::nlohmann_json)
target_compile_definitions(a2_test_support PUBLIC A2SOLVE_CASES="${PROJECT_SOURCE_DIR}/cases")

# Logic that needs neither MPI nor a GPU.
add_executable(unit_tests readers/lammps_examples_test.cpp)
add_folder_sources(unit_tests unit)
target_link_libraries(unit_tests PRIVATE a2_test_support GTest::gtest_main PkgConfig::highway ZLIB::ZLIB)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# The solver, inside mpirun.
add_executable(parallel_tests)
add_folder_sources(parallel_tests parallel)
target_link_libraries(parallel_tests PRIVATE a2_test_support)

# The program, as users run it.
add_library(faults MODULE support/faults.cpp)
target_link_libraries(faults PRIVATE a2_options MPI::MPI_CXX ${CMAKE_DL_LIBS})
add_executable(program_tests)
add_folder_sources(program_tests program)
target_link_libraries(program_tests PRIVATE a2_test_support)
target_compile_definitions(program_tests PRIVATE A2SOLVE_PROGRAM="$<TARGET_FILE:a2solve>"
                           A2SOLVE_MPIEXEC="${MPIEXEC_EXECUTABLE}" A2SOLVE_FAULTS="$<TARGET_FILE:faults>"
                           A2SOLVE_STORED_RUNS="${CMAKE_CURRENT_SOURCE_DIR}/stored")
add_dependencies(program_tests a2solve faults)

target_precompile_headers(a2_test_support PRIVATE <fmt/format.h> <gmock/gmock.h> <filesystem> <nlohmann/json.hpp>
                                                  <random>)
foreach(tests unit_tests parallel_tests program_tests)
  target_precompile_headers(${tests} REUSE_FROM a2_test_support)
endforeach()

set(discovery ${CMAKE_CURRENT_BINARY_DIR}/suites.cmake)
file(GENERATE OUTPUT ${discovery} CONTENT "include([[${CMAKE_CURRENT_SOURCE_DIR}/DiscoverSuites.cmake]])
discover_suites([[$<TARGET_FILE:parallel_tests>]] [[${MPIEXEC_EXECUTABLE}]])
discover_suites([[$<TARGET_FILE:program_tests>]] [[]])
")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${discovery})
