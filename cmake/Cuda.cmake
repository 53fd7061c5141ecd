# Sets A2SOLVE_WITH_CUDA and A2SOLVE_WITH_NCCL to 1 or 0.
set(A2SOLVE_WITH_CUDA 0)
set(A2SOLVE_WITH_NCCL 0)

if(A2SOLVE_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
endif()

if(A2SOLVE_CUDA AND CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "A100 and H100, each as machine code and as PTX")
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.4)
    message(FATAL_ERROR "a2solve needs CUDA 12.4, and ${CMAKE_CUDA_COMPILER} is ${CMAKE_CUDA_COMPILER_VERSION}. "
                        "Name a newer one with -DCMAKE_CUDA_COMPILER, or build without with -DA2SOLVE_CUDA=OFF.")
  endif()
  find_package(CUDAToolkit REQUIRED)
  set(A2SOLVE_WITH_CUDA 1)

  find_path(NCCL_INCLUDE_DIR nccl.h HINTS $ENV{NCCL_HOME}/include ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS $ENV{NCCL_HOME}/lib ${CUDAToolkit_LIBRARY_DIR})
  if(A2SOLVE_NCCL AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    add_library(nccl UNKNOWN IMPORTED)
    set_target_properties(nccl PROPERTIES IMPORTED_LOCATION ${NCCL_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${NCCL_INCLUDE_DIR})
    set(A2SOLVE_WITH_NCCL 1)
  endif()
endif()

if(NOT A2SOLVE_WITH_CUDA)
  message(NOTICE "a2solve: building for CPUs only, without CUDA")
elseif(NOT A2SOLVE_WITH_NCCL)
  message(NOTICE "a2solve: building without NCCL, so GPUs on different nodes will use MPI")
endif()
