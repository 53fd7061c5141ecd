#include "kernels/dense/openblas.hpp"

#include <cstdlib>
#include <stdexcept>

namespace a2::dense {
namespace {

// OpenBLAS reads this as it loads. It is set before main, since setenv is unsafe once there are other threads.
const bool is_single_threaded = setenv("OPENBLAS_NUM_THREADS", "1", /*replace=*/1) == 0;

}  // namespace

const SharedLibrary& openblas() {
  if (!is_single_threaded) throw std::runtime_error("cannot set OPENBLAS_NUM_THREADS");
  static const SharedLibrary library("libopenblas.so.0");
  return library;
}

}  // namespace a2::dense
