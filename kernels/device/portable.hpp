// What a formula needs in order to be compiled for both processors.
#pragma once

#include "base/range.hpp"

// Formulas are always inlined: a call would stop a CPU loop from vectorising and spill a kernel's registers. Their
// local structs are not const where a function returns them: GCC 12 keeps those in memory, with the same effect.
#ifdef __CUDACC__
#define A2_FORMULA __host__ __device__ __forceinline__
#else
#define A2_FORMULA inline __attribute__((always_inline))
#endif

namespace a2 {

/// What this build holds. Code under `if constexpr (with_cuda)` may call functions that other builds lack.
inline constexpr bool with_cuda = A2SOLVE_WITH_CUDA;
inline constexpr bool with_nccl = A2SOLVE_WITH_NCCL;

}  // namespace a2
