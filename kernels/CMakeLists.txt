add_library(a2_device STATIC device/cpu_device.cpp device/gpu_survey.cpp device/phase_timer.cpp)
target_link_libraries(a2_device PUBLIC a2_base)

add_library(a2_poisson STATIC poisson/cosines.cpp poisson/cpu_transform.cpp poisson/factors.cpp poisson/modes.cpp)
target_link_libraries(a2_poisson PUBLIC a2_device PRIVATE PkgConfig::fftw)

add_library(a2_flow_kernels STATIC flow/backend.cpp flow/boundaries.cpp flow/cpu_flow.cpp flow/distribution.cpp
                                   flow/field.cpp flow/grid.cpp flow/model.cpp)
target_link_libraries(a2_flow_kernels PUBLIC a2_poisson)

add_library(a2_md_kernels STATIC md/cpu_lists.cpp md/cpu_pairs.cpp md/picked_pairs.cpp)
target_link_libraries(a2_md_kernels PUBLIC a2_device PRIVATE PkgConfig::highway)
target_compile_definitions(a2_md_kernels PRIVATE HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)

if(A2SOLVE_WITH_CUDA)
  target_sources(a2_device PRIVATE device/combine.cu device/cuda_device.cpp device/cufft_batch.cpp
                                   device/gpu_survey_cuda.cpp device/peer_kernels.cu device/scan.cu)
  target_link_libraries(a2_device PUBLIC CUDA::cudart PRIVATE CUDA::cufft ${CMAKE_DL_LIBS})
  target_sources(a2_poisson PRIVATE poisson/chain.cu poisson/cosines.cu poisson/cuda_transform.cpp
                                    poisson/cusparse_solver.cu poisson/sweep_solver.cu)
  target_link_libraries(a2_poisson PRIVATE CUDA::cusparse)
  target_sources(a2_flow_kernels PRIVATE flow/cuda_flow.cu flow/cuda_momentum.cu flow/formulas.cu
                                         flow/fused_stages.cu flow/patches.cu)
  target_sources(a2_md_kernels PRIVATE md/constraints.cu md/cuda_pairs.cu md/integrate.cu md/lists.cu md/molecules.cu
                                       md/sites.cu)
endif()

add_subdirectory(statistics)
add_subdirectory(mesh)
