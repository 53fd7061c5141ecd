# Read by CTest, not CMake. tests/support/suites.hpp says how a suite states its needs.

# Open MPI 4 and 5 would refuse to run as root, or with more ranks than cores. Its ranks would spin while they wait.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
                    OMPI_MCA_mpi_yield_when_idle=1)
# Its search for networks and devices, and its pause after a rank that fails, would take longer than most tests.
list(APPEND mpi_environment OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx OMPI_MCA_ess_singleton_isolated=1
                            OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_COMPONENTS=-gl,-opencl,-pci,-linuxio)

# Adds a test SUITE.DEVICE for each run that `program` lists, inside `mpiexec` unless that is empty.
function(discover_suites program mpiexec)
  if(NOT EXISTS ${program})
    get_filename_component(name ${program} NAME)
    add_test(${name}_NOT_BUILT ${program})
    return()
  endif()
  execute_process(COMMAND ${program} --list-suites OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" runs "${listing}")
  foreach(run ${runs})
    string(REGEX REPLACE "[ ,]" ";" labels ${run})
    list(POP_FRONT labels suite ranks device)
    if(mpiexec)
      set(launcher ${mpiexec} -n ${ranks})
      list(APPEND labels parallel)
    endif()
    # Open MPI's jobs race to make and remove a session folder that they share.
    set(sessions ${program}.mpi/${suite}.${device})
    file(MAKE_DIRECTORY ${sessions})
    add_test(${suite}.${device} ${launcher} ${program} --gtest_filter=${suite}.*)
    set_tests_properties(${suite}.${device} PROPERTIES LABELS "${labels}" TIMEOUT 600
                         ENVIRONMENT "${mpi_environment};OMPI_MCA_orte_tmpdir_base=${sessions};A2SOLVE_TEST_DEVICE=${device}"
                         SKIP_REGULAR_EXPRESSION "Needs a GPU" FAIL_REGULAR_EXPRESSION " 0 tests from")
  endforeach()
endfunction()
