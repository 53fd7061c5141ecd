find_package(GTest REQUIRED)
include(GoogleTest)

# The tests spend their time in the solver's libraries, and take far longer to compile at -O3.
add_compile_options(-O1)

add_library(a2_test_support STATIC support/gpus.cpp support/mixture.cpp support/random_flow.cpp
                                   support/scratch_folder.cpp support/suites.cpp)
target_link_libraries(a2_test_support PUBLIC a2_plan a2_flow a2_md GTest::gtest GTest::gmock
                                             nlohmann_json::nlohmann_json)
target_compile_definitions(a2_test_support PUBLIC A2SOLVE_CASES="${PROJECT_SOURCE_DIR}/cases")

# Logic that needs neither MPI nor a GPU.
add_executable(unit_tests readers/lammps_examples_test.cpp unit/case_file_test.cpp unit/crash_test.cpp
                          unit/data_file_case_test.cpp unit/decomposition_test.cpp unit/eam_file_test.cpp
                          unit/error_bar_test.cpp unit/ewald_test.cpp unit/flow_case_test.cpp unit/lammps_data_test.cpp
                          unit/lammps_terms_test.cpp unit/md_case_test.cpp unit/molecular_case_test.cpp
                          unit/plan_test.cpp unit/poisson_test.cpp unit/regridding_test.cpp unit/schedule_test.cpp
                          unit/size_test.cpp unit/trajectory_test.cpp)
target_link_libraries(unit_tests PRIVATE a2_test_support GTest::gtest_main ZLIB::ZLIB)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# The solver, inside mpirun.
add_executable(parallel_tests parallel/agreement_test.cpp parallel/boundary_test.cpp parallel/constraint_test.cpp
                              parallel/diffusion_test.cpp parallel/exact_solution_test.cpp parallel/exchange_test.cpp
                              parallel/flow_terms_test.cpp parallel/les_test.cpp parallel/line_solver_test.cpp
                              parallel/line_transform_test.cpp parallel/main.cpp parallel/md_dynamics_test.cpp
                              parallel/md_force_test.cpp parallel/md_run.cpp parallel/mesh_test.cpp
                              parallel/molecule_force_test.cpp parallel/noise_test.cpp parallel/outflow_test.cpp
                              parallel/restore_test.cpp parallel/simulation.cpp parallel/teams.cpp
                              support/ewald_sum.cpp)
target_link_libraries(parallel_tests PRIVATE a2_test_support)

# The program, as users run it.
add_library(faults MODULE support/faults.cpp)
target_link_libraries(faults PRIVATE a2_options MPI::MPI_CXX ${CMAKE_DL_LIBS})
add_executable(program_tests program/allocation_test.cpp program/bad_disk_test.cpp program/chains_test.cpp
                             program/data_file_test.cpp program/earlier_run_test.cpp program/failure_test.cpp
                             program/flow_results_test.cpp program/flow_start_test.cpp program/job_test.cpp
                             program/lost_output_test.cpp program/main.cpp program/md_continuity_test.cpp
                             program/md_test.cpp program/molecule_test.cpp program/open_flow_test.cpp
                             program/output_test.cpp program/probe_test.cpp program/program.cpp program/record_test.cpp
                             program/resume_test.cpp program/self_check_test.cpp program/statistics_test.cpp
                             program/stored_run_test.cpp)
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
