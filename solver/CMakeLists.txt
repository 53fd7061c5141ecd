configure_file(comm/with_nccl.hpp.in ${PROJECT_BINARY_DIR}/generated/solver/comm/with_nccl.hpp)
add_library(a2_comm STATIC comm/assignment.cpp comm/communicator.cpp comm/exchange.cpp comm/mpi_session.cpp
                           comm/mpi_transport.cpp comm/reduction.cpp comm/roster.cpp comm/team.cpp comm/topology.cpp
                           comm/versions.cpp comm/watchdog.cpp)
target_link_libraries(a2_comm PUBLIC a2_device MPI::MPI_CXX)
if(A2SOLVE_WITH_CUDA)
  target_sources(a2_comm PRIVATE comm/peer_transport.cpp comm/staged_mpi_transport.cpp)
endif()
if(A2SOLVE_WITH_NCCL)
  target_sources(a2_comm PRIVATE comm/nccl_transport.cpp)
  target_link_libraries(a2_comm PRIVATE nccl)
endif()

add_library(a2_method STATIC method/averaging.cpp method/block_average.cpp method/result_series.cpp)
target_link_libraries(a2_method PUBLIC a2_comm a2_io)

add_library(a2_flow STATIC flow/blow_up.cpp flow/boundary_case.cpp flow/centred_fields.cpp flow/earlier_run.cpp
                           flow/expected_dt.cpp flow/flow_case.cpp flow/flow_facts.cpp flow/flow_method.cpp
                           flow/flow_scales.cpp flow/flow_solver.cpp flow/flow_workload.cpp flow/frozen_fields.cpp
                           flow/halos.cpp flow/implicit_diffusion.cpp flow/initial_case.cpp flow/initial_field.cpp
                           flow/noise.cpp flow/outflow_split.cpp flow/regridding.cpp flow/scalar_case.cpp
                           flow/separator_solver.cpp flow/shared_fields.cpp flow/slabs.cpp flow/step_limits.cpp
                           flow/subgrid.cpp flow/symmetry.cpp flow/turbulent_channel.cpp flow/volume_means.cpp)
target_link_libraries(a2_flow PUBLIC a2_method a2_flow_kernels)

add_library(a2_md STATIC md/arrangement.cpp md/blow_up.cpp md/bond_graph.cpp md/case_defaults.cpp md/chains.cpp
                         md/diffusion.cpp md/domain.cpp md/embedded_atom_case.cpp md/ewald.cpp md/ewald_tuner.cpp
                         md/final_data.cpp md/force_field.cpp md/force_field_banner.cpp md/forces.cpp
                         md/lennard_jones_case.cpp md/md_case.cpp md/md_facts.cpp md/md_method.cpp md/md_output.cpp
                         md/md_problem.cpp md/md_solver.cpp md/md_workload.cpp md/measurements.cpp md/mesh.cpp
                         md/mesh_layout.cpp md/mesh_poisson.cpp md/mesh_routes.cpp md/mesh_workload.cpp md/minimiser.cpp
                         md/molecules.cpp md/neighbour_list.cpp md/net_momentum.cpp md/presets.cpp
                         md/random_circuit.cpp md/run_warnings.cpp
                         md/saved_state.cpp md/screening.cpp md/separations.cpp md/stage_samples.cpp md/stages.cpp
                         md/stored_atoms.cpp md/structure.cpp md/system.cpp md/term_styles.cpp md/thermodynamics.cpp
                         md/time_origins.cpp md/topology.cpp md/whole_molecules.cpp)
target_link_libraries(a2_md PUBLIC a2_method a2_md_kernels a2_mesh_kernels)

add_library(a2_run STATIC run/case.cpp run/checkpointer.cpp run/folder_claim.cpp run/job.cpp run/key_changes.cpp
                          run/local_folder.cpp run/log.cpp run/opening.cpp run/output_folder.cpp run/record_keeper.cpp
                          run/recorder.cpp run/restore.cpp run/rewind.cpp run/run.cpp run/schedule.cpp run/slurm.cpp
                          run/stop_requests.cpp run/time_loop.cpp)
target_link_libraries(a2_run PUBLIC a2_method PRIVATE a2_flow a2_md nlohmann_json::nlohmann_json)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cluster/machines.toml)
file(READ ${PROJECT_SOURCE_DIR}/cluster/machines.toml machines)
configure_file(plan/built_in_machines.hpp.in ${PROJECT_BINARY_DIR}/generated/solver/plan/built_in_machines.hpp @ONLY)
add_library(a2_plan STATIC plan/calibration.cpp plan/catalogue.cpp plan/plan.cpp plan/prediction.cpp)
target_link_libraries(a2_plan PUBLIC a2_run PRIVATE nlohmann_json::nlohmann_json)

add_library(a2_probe STATIC probe/check_cases.cpp probe/disks.cpp probe/findings.cpp probe/links.cpp probe/probe.cpp
                            probe/rates_file.cpp probe/self_check.cpp)
target_link_libraries(a2_probe PUBLIC a2_plan PRIVATE nlohmann_json::nlohmann_json)

add_executable(a2solve cli/command_line.cpp cli/main.cpp cli/stored_runs.cpp)
target_link_libraries(a2solve PRIVATE a2_probe CLI11::CLI11)
set_target_properties(a2solve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS a2solve)

add_subdirectory(flow/statistics)
