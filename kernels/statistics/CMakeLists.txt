add_library(a2_statistics_kernels STATIC cell_sums.cpp cpu_line_transform.cpp)
target_link_libraries(a2_statistics_kernels PUBLIC a2_flow_kernels PRIVATE PkgConfig::fftw)
if(A2SOLVE_WITH_CUDA)
  target_sources(a2_statistics_kernels PRIVATE budget.cu centred.cu cuda_line_transform.cpp gradients.cu jobs.cu
                                               planes.cu)
endif()
