// OpenBLAS, the host's BLAS and LAPACK, on one thread.
#pragma once

#include "base/shared_library.hpp"

namespace a2::dense {

/// Loads OpenBLAS at the first call. Linked, its usual builds would start a thread for each core in every rank.
const SharedLibrary& openblas();

}  // namespace a2::dense
