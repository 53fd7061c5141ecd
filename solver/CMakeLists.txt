configure_file(comm/with_nccl.hpp.in ${PROJECT_BINARY_DIR}/generated/solver/comm/with_nccl.hpp)
file(GLOB comm_sources CONFIGURE_DEPENDS comm/*.cpp)
add_library(a2_comm STATIC ${comm_sources} comm/transports/mpi_transport.cpp)
target_link_libraries(a2_comm PUBLIC a2_device MPI::MPI_CXX)
if(A2SOLVE_WITH_CUDA)
  target_sources(a2_comm PRIVATE comm/transports/peer_transport.cpp comm/transports/staged_mpi_transport.cpp)
endif()
if(A2SOLVE_WITH_NCCL)
  target_sources(a2_comm PRIVATE comm/transports/nccl_transport.cpp)
  target_link_libraries(a2_comm PRIVATE nccl)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cluster/machines.toml)
file(READ ${PROJECT_SOURCE_DIR}/cluster/machines.toml machines)
configure_file(method/built_in_machines.hpp.in ${PROJECT_BINARY_DIR}/generated/solver/method/built_in_machines.hpp @ONLY)
add_folder_library(a2_method method)
target_link_libraries(a2_method PUBLIC a2_comm a2_io)

add_folder_library(a2_flow flow)
target_link_libraries(a2_flow PUBLIC a2_method a2_flow_kernels)

add_folder_library(a2_md md)
target_link_libraries(a2_md PUBLIC a2_method a2_md_kernels)

add_folder_library(a2_run run)
target_link_libraries(a2_run PUBLIC a2_method PRIVATE a2_flow a2_md nlohmann_json::nlohmann_json)

add_folder_library(a2_plan plan)
target_link_libraries(a2_plan PUBLIC a2_run PRIVATE nlohmann_json::nlohmann_json)

add_folder_library(a2_probe probe)
target_link_libraries(a2_probe PUBLIC a2_plan PRIVATE nlohmann_json::nlohmann_json)

add_executable(a2solve)
add_folder_sources(a2solve cli)
target_link_libraries(a2solve PRIVATE a2_probe CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(a2solve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS a2solve)
